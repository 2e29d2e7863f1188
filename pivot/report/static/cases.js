// Text reaches the page only as text nodes; the page's policy refuses any string as markup.
const PAGE = 25;
const [form, list, count, more] = ["filters", "list", "count", "more"].map((id) => document.getElementById(id));
const { arrangements, fates, lines, cases } = JSON.parse(document.getElementById("data").textContent);
const searchable = new Map();
let found = [];
let shown = null;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const plain = ([, , numbers]) => numbers.map((number) => lines[number].join("")).join("\n");
// Accents, and the optional vowel marks of Hebrew and Arabic.
const MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]/g;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thaana}\p{sc=Syriac}\p{sc=Nko}\p{sc=Adlam}]/gu;
const folded = (text) => text.normalize("NFKD").replace(MARKS, "").toLowerCase();
const ids = new Set(cases.map((item) => folded(item.id)));
const judgeOf = (column) => (column.trials.some((one) => one.judge) ? "saw it" : "did not see it");
const outcomesOf = (column) => (column.missed ? [column.outcome, "failed control"] : [column.outcome]);

// A text runs the way that most of its letters do, even if it opens with a Latin marker.
function inLanguage(element, language, text) {
  const [letters, reversed] = [/\p{L}/gu, RIGHT_TO_LEFT].map((pattern) => text.match(pattern)?.length ?? 0);
  element.lang = language;
  element.dir = reversed && 3 * reversed >= letters ? "rtl" : "auto";
  return element;
}

function passage(part) {
  const [label, language, numbers] = part;
  const text = inLanguage(make("div", "text"), language, plain(part));
  numbers.forEach((number, index) => {
    if (index) text.append("\n");
    lines[number].forEach((piece, place) => piece && text.append(place % 2 ? make("mark", "", piece) : piece));
  });
  return make("div", "passage", make("p", "label", label), text);
}

const chip = ({ outcome, tone }) => make("span", `chip ${tone}`, outcome);
const notValid = (column) => (column.valid ? "" : make("span", "unsound", "not valid"));

function trial(one, repeated) {
  const prompts = make("details", "more", make("summary", "", "Prompt"), ...one.prompts.map((part) => passage(part)));
  return make(
    "div",
    "trial",
    make("p", "why", repeated ? `Repeat ${one.repeat + 1}: ` : "", chip(one), ` ${one.why}`),
    ...one.replies.map((part) => passage(part)),
    one.prompts.length ? prompts : "",
  );
}

function detail(item) {
  const facts = item.fates.length ? [...item.facts, ["fate", item.fates.join(", ")]] : item.facts;
  const columns = item.columns.map((column, index) =>
    make(
      "div",
      "column",
      make("h3", "", arrangements[index], " ", notValid(column)),
      ...(column.trials.length ? column.trials.map((one) => trial(one, column.trials.length > 1)) : [chip(column)]),
    ),
  );
  const body = make(
    "div",
    "detail",
    make("dl", "", ...facts.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value)))),
    ...item.texts.map((pair) => make("div", "abreast", ...pair.map(passage))),
    make("div", "abreast", ...columns),
  );
  // Prompts are there to be compared, so they open and close together.
  const together = ({ target }) => body.querySelectorAll("details").forEach((other) => (other.open = target.open));
  body.addEventListener("toggle", together, true);
  return body;
}

function row(item) {
  const start = plain(item.texts.at(-1)[0]).slice(0, 200);
  const excerpt = inLanguage(make("span", "excerpt", start), item.locale, start);
  const outcomes = item.columns.map((column, index) =>
    make("span", "", make("span", "where", `${arrangements[index]}: `), chip(column), notValid(column)),
  );
  const summary = make("summary", "", make("span", "id", item.id), excerpt, make("span", "outcomes", ...outcomes));
  const element = make("details", "case", summary);
  element.addEventListener("toggle", () => element.append(detail(item)), { once: true });
  summary.addEventListener("click", () => remember(element.open ? "" : item.id, !element.open));
  return element;
}

function words(item) {
  if (!searchable.has(item)) {
    const replies = item.columns.flatMap((column) => column.trials.flatMap((one) => one.replies));
    searchable.set(item, folded([item.id, ...item.facts.map(([, value]) => value), ...[...item.texts.flat(), ...replies].map(plain)].join("\n")));
  }
  return searchable.get(item);
}

function matches(item, wanted, terms) {
  const fits = (name, value) => !wanted[name] || wanted[name] === value;
  const inColumn = (column, index) =>
    fits("arrangement", arrangements[index]) &&
    fits("judge", judgeOf(column)) &&
    (wanted.outcome ? outcomesOf(column).includes(wanted.outcome) : !wanted.arrangement || column.trials.length);
  // Several ids are a list of cases to show. Any other words must all be in one case.
  const named = terms.filter((term) => ids.has(term));
  const rest = named.length > 1 ? terms.filter((term) => !ids.has(term)) : terms;
  return (
    ["locale", "kind", "technique"].every((name) => fits(name, item[name])) &&
    (!wanted.fate || item.fates.includes(wanted.fate)) &&
    item.columns.some(inColumn) &&
    (named.length < 2 || named.includes(folded(item.id))) &&
    rest.every((term) => words(item).includes(term))
  );
}

function extend() {
  const rows = found.slice(list.children.length, list.children.length + PAGE).map(row);
  list.append(...rows);
  more.hidden = list.children.length === found.length;
  return rows;
}

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  const terms = folded(wanted.search).split(/,?\s+|,(?=\D)/).filter(Boolean);
  found = cases.filter((item) => matches(item, wanted, terms));
  const [some, all] = [found, cases].map(({ length }) => length.toLocaleString("en"));
  count.textContent = `${some} of ${all} ${cases.length === 1 ? "case" : "cases"}`;
  const fateless = [...new Set(cases.filter((item) => item.fateless).map((item) => item.locale))];
  if (wanted.fate && fateless.length) count.append(`. No case has a fate in ${fateless.join(", ")}, where a cell is not valid.`);
  list.replaceChildren();
  extend();
}

// The address holds the filters and the open case, so that Back, a reload and a copied link all show the same list.
function remember(opened, asNewEntry) {
  const address = new URL(location.href);
  for (const [name, value] of [...new FormData(form), ["case", opened]]) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  address.hash = opened ? "" : "cases";
  shown = address.search;
  // A page inside a notebook's frame has no address of its own.
  if (address.protocol !== "about:") history[asNewEntry ? "pushState" : "replaceState"](null, "", address);
}

function restore() {
  if (shown === location.search) return;
  shown = location.search;
  const wanted = new URLSearchParams(shown);
  for (const field of form.querySelectorAll("[name]")) {
    field.value = wanted.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  filter();
  const place = found.findIndex((item) => item.id === wanted.get("case"));
  if (place < 0) return;
  while (list.children.length <= place) extend();
  list.children[place].open = true;
  list.children[place].firstChild.focus();
  // The case fills in when it opens, and only then is there room to bring it to the top.
  list.children[place].addEventListener("toggle", ({ target }) => target.scrollIntoView(), { once: true });
}

const choices = {
  locale: cases.map((item) => item.locale),
  kind: cases.map((item) => item.kind),
  outcome: cases.flatMap((item) => item.columns.flatMap(outcomesOf)).sort(),
  arrangement: arrangements,
  judge: cases.some((item) => item.columns.some((one) => judgeOf(one) === "saw it")) ? ["saw it", "did not see it"] : [],
  technique: cases.map((item) => item.technique).sort(),
  fate: fates.filter((fate) => cases.some((item) => item.fateless || item.fates.includes(fate))),
};
for (const [name, values] of Object.entries(choices)) {
  for (const value of new Set(values)) if (value) form.elements[name].add(new Option(value, value));
  form.elements[name].disabled = !values.length;
}
document.getElementById("names").append(...arrangements.map((name) => make("span", "", name)));
document.getElementById("cases").classList.toggle("many", arrangements.length > 5);
form.addEventListener("input", ({ target }) => {
  filter();
  remember("", target.name !== "search" || !new URLSearchParams(shown).has("search"));
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(() => (filter(), remember("", true))));
more.addEventListener("click", () => extend()[0].firstChild.focus());
addEventListener("popstate", restore);
restore();
