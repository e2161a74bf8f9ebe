// Search and sorting. Without this the page is whole, in the order of the ranking.
const table = document.getElementById("rows"), body = table.tBodies[0], rows = [...body.rows];
const search = document.getElementById("search"), save = document.getElementById("save");
const plain = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const names = rows.map(row => row.querySelector("summary").textContent), sought = names.map(plain);

search.hidden = false;
search.addEventListener("input", () => {
  const words = plain(search.value).split(/\s+/);
  rows.forEach((row, place) => { row.hidden = !words.every(word => sought[place].includes(word)); });
  const count = rows.filter(row => !row.hidden).length;
  document.getElementById("count").textContent = search.value ? `${count} of ${rows.length}` : "";
});
save.addEventListener("keydown", event => {
  if (event.key === " ") { event.preventDefault(); save.click(); }
});

const heads = [...table.tHead.rows[0].cells], byName = new Intl.Collator(undefined, { numeric: true });
heads.forEach((head, column) => {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  head.append(button);
  button.addEventListener("click", () => {
    const order = { ascending: "descending", descending: "ascending" }[head.ariaSort] ?? head.dataset.first ?? "ascending";
    heads.forEach(other => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1, isName = head.classList.contains("name");
    const keys = isName ? names : rows.map(row => parseFloat(row.cells[column].textContent.replace(/,/g, "")));
    const compare = isName
      ? (a, b) => sign * byName.compare(keys[a], keys[b])
      : (a, b) => isNaN(keys[a]) - isNaN(keys[b]) || sign * (keys[a] - keys[b]);  // blanks last
    body.replaceChildren();  // or each move would lay the table out again
    body.append(...[...rows.keys()].sort(compare).map(place => rows[place]));
  });
});
