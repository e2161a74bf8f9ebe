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
    if (!panel.querySelector("button")) {
      const button = made("button", { className: "button screen", onclick: () => toggleBeside(place) });
      panel.append(button, " ", made("a", { className: "screen", href: "#beside" }, "See them"));
    }
    panel.querySelector("button").textContent = places.includes(place) ? "Take out of side by side" : "Set side by side";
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
  const copied = column => places.map(place => made("td", {}, rows[place].cells[column].textContent));
  const entries = places.map(entriesOf);
  const corner = places.length < 2 ? "Add another row" : table.matches(".values") ? "Value, and standing" : "Standing";
  byId("beside").replaceChildren(made("table", {},
    made("thead", {}, line([corner], places.map(place => made("th", {}, names[place], remover(place))))),
    made("tbody", {},
      line(["Rank"], copied(0)),
      line(["Score"], copied(2)),
      ...entries[0].map((entry, at) =>
        line(headingOf(entry), entries.map(own => cellFor(own[at])), entry.matches("h4") ? "group" : "")))));
}

const alphabetical = [...names.keys()].sort((a, b) => byName.compare(names[a], names[b]));
byId("row-names").append(...alphabetical.map(place => made("option", { value: rowKeys[place] })));
byId("add-beside").hidden = rows.length < 2;
byId("add-beside").onchange = event => {
  const typed = event.target.value;
  const place = rowKeys.includes(typed) ? rowKeys.indexOf(typed) : plainNames.indexOf(plain(typed));
  event.target.setCustomValidity(place < 0 && typed ? "No row has this name." : "");
  if (!event.target.reportValidity() || !typed) return;
  event.target.value = "";
  if (!state.beside.includes(place)) toggleBeside(place);
};
