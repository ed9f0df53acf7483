"""The figures that papers print, set beside ours."""
