// A link to one row. A file lies in another folder for each reader, so its link names no folder.
const isFile = location.protocol === "file:";

function linkTo(place) {
  const page = isFile ? location.pathname.split("/").at(-1) : location.href.split("#")[0];
  return page + addressOf({ ...stateIn(""), open: [place], weights: state.weights });
}

function linkControl(place) {
  const field = made("input", { readOnly: true, ariaLabel: `Link to ${names[place]}` });
  const advice = isFile ? "Whoever has this file can paste the link into “Find by name”." : "";
  const shown = made("span", { className: "link screen", hidden: true }, field, made("small", {}, advice));
  function onclick() {
    shown.hidden = false;
    field.value = linkTo(place);
    field.select();
    navigator.clipboard?.writeText(field.value).catch(() => {});  // if refused, it is still selected
  }
  return [made("button", { className: "button screen", onclick }, "Copy a link"), shown];
}

// Whether the text was such a link.
function followsLink(text) {
  const address = text.trim().match(/#row=.*/)?.[0];
  if (address) {
    history.pushState(null, "", address);
    followAddress();
  }
  return Boolean(address);
}
