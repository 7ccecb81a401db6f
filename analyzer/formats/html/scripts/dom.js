// Builds elements. Text only ever enters the page as text nodes and attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

// The second argument is an object of attributes, or a string of classes.
function html(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  return fill(document.createElement(tag), all, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function chip(tone, text) {
  return html("span", `chip tone-${tone}`, text);
}

function callout(tone, lead, text) {
  return html("p", `callout tone-${tone}`, lead && html("b", {}, lead, " "), text);
}

function noteList(notes) {
  return notes.map((note) => callout("unknown", null, note));
}

function heading(title, explanation) {
  return html("h2", {}, title, " ", explanation && html("small", {}, explanation));
}

function panel(title, ...children) {
  return html("section", "card panel", html("h3", {}, title), children);
}

// Each entry is [text, CSS background].
function legend(...entries) {
  return html("div", "legend", entries.map(([text, background]) =>
    html("span", {}, background && html("i", { style: `background:${background}` }), text)));
}

// Each row is {label, value, text, colour}. Rows without a value get no bar.
function bars(rows, most = rows.reduce((top, row) => Math.max(top, row.value ?? 0), 0)) {
  return html("div", "bars", rows.map(({ label, value, text, colour = "neutral" }) => [
    html("span", "muted", label),
    html("span", "track", value > 0 && html("span", {
      style: `width:${(100 * value) / most}%;min-width:2px;background:var(--${colour})`,
    })),
    html("span", {}, text),
  ]));
}

function timeRow(label, microseconds, colour) {
  return { label, value: microseconds, text: formatTime(microseconds), colour };
}

function bigFigure(text, caption, style = "") {
  return html("span", "figure", html("b", style, text), caption);
}

// The body is drawn when first opened, which keeps a page of hundreds of cards quick.
function foldedCard(tone, summary, drawBody, isOpen) {
  const card = html("details", `card tone-${tone}`, html("summary", {}, summary));
  const draw = () => card.open && card.children.length === 1 && fill(card, {}, [drawBody()]);
  card.addEventListener("toggle", draw);
  card.open = isOpen;
  draw();
  return card;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function sum(items, valueOf) {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

// The first and last columns hold words, and the others figures.
function simpleTable(titles, rows) {
  const style = (index) => index > 0 && index < titles.length - 1 ? "numeric" : "";
  return html("div", "scroll", html("table", {},
    html("thead", {}, html("tr", {}, titles.map((title, index) => html("th", { class: style(index), scope: "col" }, title)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells.map((cell, index) => html("td", style(index), cell)))))));
}
