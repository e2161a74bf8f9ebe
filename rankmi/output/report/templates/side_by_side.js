// A table that compares rows side by side. Its values are cloned from the rows' own panels.
const getPanel = index => rows[index].querySelector("details > div");
const getRank = index => parseNumber(rows[index].cells[RANK_COLUMN]);
const describeShownPeriod = () => periodChoice ? ` in ${shownPeriod.name}` : "";
// An entry of a panel is the heading of a group, or the list item of an indicator.
const getEntries = index => [...getPanel(index).querySelectorAll("h4, .indicators li")];

// Returns the nodes of an entry's label, without its raw value <i> and its normalised value <b>.
function cloneLabel(entry) {
  const nodes = [...entry.childNodes].filter(node => !["I", "B"].includes(node.nodeName));
  if (nodes.length) return nodes.map(node => node.cloneNode(true));
  // On a very large page the label is in the stylesheet, as a quoted string.
  return [getComputedStyle(entry, "::before").content.slice(1, -1)];
}

function createValueCell(entry) {
  const values = [...entry.querySelectorAll("i, b")].map(value => value.cloneNode(true));
  const cell = createElement("td", {}, ...values);
  cell.style.setProperty("--s", entry.style.getPropertyValue("--s") || 0);
  return cell;
}

// Repeats a panel's headings, which say what its figures are and which period they are for.
function createLegendCell(index) {
  const [, ...headings] = getPanel(index).querySelectorAll(".key span");
  const period = periodChoice && headings.length === 1 ? ` in ${getPanelPeriod(index)}` : "";
  const texts = headings.map(heading => heading.textContent + period);
  return createElement("td", {}, ...texts.map((text, position) =>
    createElement(position === texts.length - 1 ? "b" : "i", {}, text)));
}

function toggleSideBySide(index) {
  const others = state.beside.filter(other => other !== index);
  const beside = state.beside.includes(index) ? others : [...others, index];
  updateState(`beside ${index}`, { beside });
}

// A panel gets its buttons only when it is first expanded, which keeps a large page light.
function renderPanelButtons(index) {
  const panel = getPanel(index);
  if (!panel.querySelector(".beside-button")) {
    const button = createElement("button", {
      className: "button screen beside-button",
      onclick: () => toggleSideBySide(index),
    });
    const link = createElement("a", { className: "screen", href: "#beside" }, "Go to side by side");
    const linkControls = createLinkControls([index], "Copy a link", `Link to ${names[index]}`);
    panel.append(button, " ", link, " ", ...linkControls);
  }
  panel.querySelector(".beside-button").textContent =
    state.beside.includes(index) ? "Take out of side by side" : "Set side by side";
  panel.querySelector("a").hidden = state.beside.length === 0;
}

function createColumnHeader(index) {
  const removeButton = createElement("button", {
    className: "screen",
    ariaLabel: `Take out ${names[index]}`,
    onclick: () => {
      toggleSideBySide(index);
      byId("add-beside").focus();
    },
  }, " ✕");
  return createElement("th", {}, names[index], removeButton);
}

function renderSideBySide() {
  state.open.forEach(renderPanelButtons);
  const indices = state.beside;
  byId("beside").hidden = indices.length === 0;
  if (indices.length === 0) return;

  const createRow = (label, cells, className = "") =>
    createElement("tr", { className }, createElement("th", {}, ...label), ...cells);
  const cloneColumn = (column, textIfMissing) => indices.map(index => {
    const cell = rows[index].cells[column];
    return createElement("td", {}, isNaN(parseNumber(cell)) ? textIfMissing : cell.textContent);
  });
  // Every panel has the same entries in the same order, so the first one supplies the labels.
  const entriesByRow = indices.map(getEntries);
  const entryRows = entriesByRow[0].map((entry, position) => createRow(
    cloneLabel(entry),
    entriesByRow.map(entries => createValueCell(entries[position])),
    entry.matches("h4") ? "group" : "",
  ));
  const head = createElement("thead", {}, createRow([], indices.map(createColumnHeader)));
  const body = createElement("tbody", {},
    createRow([`Rank${describeShownPeriod()}`], cloneColumn(RANK_COLUMN, "not ranked")),
    createRow([`Score${describeShownPeriod()}`], cloneColumn(SCORE_COLUMN, "–")),
    createRow(["Indicator"], indices.map(createLegendCell), "legend"),
    ...entryRows);
  const summary = indices.length < 2
    ? ["Add another name to see what makes the difference."]
    : describeDifferences(indices);
  const paragraphs = summary.map(text => createElement("p", { className: "difference" }, text));
  byId("beside").replaceChildren(...paragraphs, createElement("table", {}, head, body));
}

// Returns the row with exactly this name if there is one, and else the rows that a search finds.
function findRowsByName(text) {
  const exact = rowKeys.includes(text) ? rowKeys.indexOf(text) : searchKeys.indexOf(toSearchKey(text));
  if (exact >= 0) return [exact];
  const countries = findCountries(text);
  return countries.length ? countries : findMatchingRows(text);
}

function addTypedRow({ target }) {
  if (!target.value) return;
  const matches = findRowsByName(target.value);
  let problem = "";
  if (matches.length === 0) {
    problem = "This name is not in the list.";
  } else if (matches.length > 1) {
    problem = `Which one do you mean: ${formatList(matches.map(index => rowKeys[index]), 5)}?`;
  }
  target.setCustomValidity(problem);
  if (!target.reportValidity()) return;
  target.value = "";
  if (!state.beside.includes(matches[0])) toggleSideBySide(matches[0]);
}

const alphabetical = [...names.keys()].sort((a, b) => nameCollator.compare(names[a], names[b]));
byId("row-names").append(
  ...alphabetical.map(index => createElement("option", { value: rowKeys[index] })));
byId("add-beside").hidden = rows.length < 2;
byId("add-beside").oninput = ({ target }) => target.setCustomValidity("");
byId("add-beside").onchange = addTypedRow;
// Firefox fires no change event for Enter while its list of suggestions is open.
byId("add-beside").onkeyup = event => {
  if (event.key === "Enter") addTypedRow(event);
};
