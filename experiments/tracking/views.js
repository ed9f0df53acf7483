// MLflow applies a saved view only if the address has no filter or order, and then writes the view's own
// into the address. After a reload or a step back, the columns and charts would therefore be gone.
// So those keys are taken out before MLflow reads the address, and put back when it has applied the view.
{
  const FACETS = [
    "searchFilter", "orderByKey", "orderByAsc", "startTime", "lifecycleFilter", "modelVersionFilter",
    "datasetsFilter",
  ];
  const replaceState = history.replaceState.bind(history);
  let whole = null; // the address as it was, with what the user has filtered or sorted by

  const reopen = () => {
    const query = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
    whole = query.has("viewStateShareKey") && FACETS.some((key) => query.has(key)) ? location.href : null;
    if (whole) {
      FACETS.forEach((key) => query.delete(key));
      replaceState(history.state, "", `${location.hash.split("?")[0]}?${query}`);
    }
  };
  history.replaceState = (state, title, address) => {
    if (!whole || !/[?&]orderByKey=/.test(address)) return replaceState(state, title, address);
    replaceState(state, title, whole);
    whole = null;
    setTimeout(() => dispatchEvent(new PopStateEvent("popstate"))); // MLflow then reads the address anew
  };
  addEventListener("popstate", (event) => event.isTrusted && reopen());
  reopen();

  // MLflow's own links from a run to its experiment lead to the view from which the run was opened.
  const follow = (event) => {
    const link = event.target.closest?.("a")?.getAttribute("href") ?? "";
    const experiment = link.match(/^#\/experiments\/\d+(?=(\/runs)?(\?workflowType=\w+)?$)/);
    if (/\/runs\?/.test(location.hash)) sessionStorage.lastView = location.hash;
    else if (experiment && sessionStorage.lastView?.startsWith(`${experiment[0]}/runs?`)) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      location.hash = sessionStorage.lastView;
    }
  };
  addEventListener("click", follow, true);

  // A first visit would get the menus for GenAI, and an assistant that takes a third of a laptop's screen.
  localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
  localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] = "true";
}
