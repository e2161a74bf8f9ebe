// Links to a single row. Each reader keeps a local file in a different folder, so a link to one
// holds only the file's name, and is followed by pasting it into the search box.
const isLocalFile = location.protocol === "file:";

function buildRowLink(index) {
  const page = isLocalFile ? location.pathname.split("/").at(-1) : location.href.split("#")[0];
  const defaultState = hashToState("");
  return page + stateToHash({ ...defaultState, open: [index], period: state.period, weights: state.weights });
}

// Returns a button, and the field that shows the row's link once the button is pressed.
function createLinkControls(index) {
  const field = createElement("input", { readOnly: true, ariaLabel: `Link to ${names[index]}` });
  const advice = isLocalFile ? "Whoever has this file can paste the link into “Find by name”." : "";
  const container = createElement("span", { className: "link screen", hidden: true },
    field, createElement("small", {}, advice));
  function onclick() {
    container.hidden = false;
    field.value = buildRowLink(index);
    field.select();
    // If the browser denies access to the clipboard, the link is still selected for copying.
    navigator.clipboard?.writeText(field.value).catch(() => {});
  }
  const button = createElement("button", { className: "button screen", onclick }, "Copy a link");
  return [button, container];
}

// Follows the text if it is a link to a row, and returns whether it was one.
function followPastedLink(text) {
  const hash = text.trim().match(/#row=.*/)?.[0];
  if (!hash) return false;
  history.pushState(null, "", hash);
  restoreStateFromUrl();
  return true;
}
