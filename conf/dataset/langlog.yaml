name: langlog
scaling: none
