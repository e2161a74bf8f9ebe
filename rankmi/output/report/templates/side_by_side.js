// Rows side by side. Their figures are those of their own panels.
const panelOf = place => rows[place].querySelector("details > div");
const entriesOf = place => [...panelOf(place).querySelectorAll("h4, .standings li")];

function headingOf(entry) {
  const words = [...entry.childNodes].filter(node => !["I", "B"].includes(node.nodeName));
  if (words.length) return words.map(node => node.cloneNode(true));
  return [getComputedStyle(entry, "::before").content.slice(1, -1)];  // the style has the names
}

function cellFor(entry) {
  const cell = made("td", {}, ...[...entry.querySelectorAll("i, b")].map(part => part.cloneNode(true)));
  cell.style.setProperty("--s", entry.style.getPropertyValue("--s") || 0);
  return cell;
}

function toggleBeside(place) {
  const others = state.beside.filter(other => other !== place);
  update(`beside ${place}`, { beside: others.length < state.beside.length ? others : [...others, place] });
}

function showBeside() {
  const places = state.beside;
  for (const place of state.open) {
    const panel = panelOf(place);
    if (!panel.querySelector(".beside-button")) {
      const button = made("button", { className: "button screen beside-button", onclick: () => toggleBeside(place) });
      panel.append(button, " ", made("a", { className: "screen", href: "#beside" }, "See them"), " ", ...linkControl(place));
    }
    panel.querySelector(".beside-button").textContent = places.includes(place) ? "Take out of side by side" : "Set side by side";
    panel.querySelector("a").hidden = places.length === 0;
  }
  byId("beside").hidden = places.length === 0;
  if (places.length === 0) return;

  const remover = place => made("button", {
    className: "screen",
    ariaLabel: `Take out ${names[place]}`,
    onclick: () => { toggleBeside(place); byId("add-beside").focus(); },
  }, " ✕");
  const line = (heading, cells, className = "") => made("tr", { className }, made("th", {}, ...heading), ...cells);
  const copied = (column, ifNone) => places.map(place => {
    const cell = rows[place].cells[column];
    return made("td", {}, isNaN(numberIn(cell)) ? ifNone : cell.textContent);
  });
  const entries = places.map(entriesOf);
  const corner = places.length < 2 ? "Add another row" : table.matches(".values") ? "Value, and standing" : "Standing";
  byId("beside").replaceChildren(made("table", {},
    made("thead", {}, line([corner], places.map(place => made("th", {}, names[place], remover(place))))),
    made("tbody", {},
      line(["Rank"], copied(0, "too few values")),
      line(["Score"], copied(2, "–")),
      ...entries[0].map((entry, at) =>
        line(headingOf(entry), entries.map(own => cellFor(own[at])), entry.matches("h4") ? "group" : "")))));
}

const alphabetical = [...names.keys()].sort((a, b) => byName.compare(names[a], names[b]));
byId("row-names").append(...alphabetical.map(place => made("option", { value: rowKeys[place] })));
byId("add-beside").hidden = rows.length < 2;
byId("add-beside").oninput = ({ target }) => target.setCustomValidity("");
byId("add-beside").onchange = addTyped;
byId("add-beside").onkeyup = event => { if (event.key === "Enter") addTyped(event); };  // Firefox's list swallows the change

function addTyped({ target }) {
  if (!target.value) return;
  const places = rowsMeantBy(target.value);
  const several = `Which one: ${listed(places.map(place => rowKeys[place]), 5)}?`;
  target.setCustomValidity(["No row has this name.", ""][places.length] ?? several);
  if (!target.reportValidity()) return;
  target.value = "";
  if (!state.beside.includes(places[0])) toggleBeside(places[0]);
}

// A whole name wins. Else the rows are those that the search would find.
function rowsMeantBy(typed) {
  const whole = rowKeys.includes(typed) ? rowKeys.indexOf(typed) : plainNames.indexOf(plain(typed));
  return whole < 0 ? rowsMatching(typed) : [whole];
}
