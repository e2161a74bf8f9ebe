// Links to a row, or to the reader's weights. Each reader keeps a local file in a different folder,
// so a link to one holds only the file's name, and is followed by pasting it into the search box.
const isLocalFile = location.protocol === "file:";
const PASTED_LINK = /#(?:(?:row|beside|search|sort|order|section|year|period)=|weight(?::|%3A))\S*/g;

// Returns a link that opens the rows in `open`. It keeps the reader's weights and period only.
function buildLink(open) {
  const page = isLocalFile ? location.pathname.split("/").at(-1) : location.href.split("#")[0];
  const { beside, search, sort, order, section } = hashToState("");
  const hash = stateToHash({ ...state, open, beside, search, sort, order, section });
  // With rows called both "St" and "St.", a full stop after the link would open the wrong one.
  const isAmbiguous = `${parseHash(`${hash}.`)}` !== `${parseHash(hash)}`;
  return page + hash + (isAmbiguous ? "&" : "");
}

// A link to a local file cannot be clicked, so it is copied together with what to do with it.
function buildTextToCopy(open) {
  const link = buildLink(open);
  if (!isLocalFile) return link;
  const subject = open.length ? names[open[0]] : "the ranking";
  const weights = Object.keys(state.weights).length ? " with my weights" : "";
  const file = decodeURIComponent(link.split("#")[0]);
  const box = byId("search").placeholder;
  return `To see ${subject}${weights}, open ${file} and paste this into its “${box}” box: ${link}`;
}

const linkRenderers = [];

// Returns a button, and the field that shows the link once the button is pressed.
function createLinkControls(open, buttonText, fieldLabel) {
  const field = createElement("textarea", { readOnly: true, rows: 3, ariaLabel: fieldLabel });
  const status = createElement("small", { role: "status" });
  const container = createElement("span", { className: "link screen", hidden: true }, field, status);

  function renderLink() {
    const text = buildTextToCopy(open);
    if (field.value === text) return;
    field.value = text;
    status.textContent = "The link has changed. Copy it again to share what you see now.";
  }
  async function onclick() {
    if (container.hidden) linkRenderers.push(renderLink);
    container.hidden = false;
    field.value = buildTextToCopy(open);
    status.textContent = "";
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      status.textContent = isLocalFile ? "Copied. Send it together with this file." : "Copied.";
    } catch {
      status.textContent = "Your browser did not allow copying. Please copy the selected text.";
    }
  }
  const button = createElement("button", { className: "button screen", onclick }, buttonText);
  return [button, container];
}

function renderLinks() {
  linkRenderers.forEach(renderLink => renderLink());
}

// Follows the link in the text if there is one, and returns whether there was.
function followPastedLink(text) {
  const hash = text.match(PASTED_LINK)?.at(-1);
  if (!hash) return false;
  history.pushState(null, "", hash);
  restoreStateFromUrl();
  return true;
}

byId("weights-link")?.append(
  ...createLinkControls([], "Copy a link to these weights", "Link to these weights"));
