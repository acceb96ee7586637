"use strict";

const all = (parent, selector) => [...parent.querySelectorAll(selector)];

function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text, className: className ?? "" });
}

function barsOf(bars) {
  const list = element("div", "", "bars");
  if (bars.length) list.append(element("small", "Probability"));
  for (const [label, probability, percent, colour] of bars) {
    const track = element("span", "", "track");
    const bar = track.appendChild(element("span", "", "bar"));
    Object.assign(bar.style, { width: `${100 * probability}%`, background: colour });
    list.append(element("span", label), track, element("span", percent));
  }
  return list;
}

// A line of a derivation is an indented claim and, after two or more spaces, its grounds.
function stepOf(line) {
  const [claim, ...grounds] = line.trim().split(/ {2,}/);
  const step = element("p", claim, "step");
  step.style.marginLeft = `${Math.min(line.search(/\S/), 24) / 3}em`;
  step.append(...grounds.map((text) => element("small", ` ${text}`)));
  return step;
}

// A cell that starts with a number, such as "×0.45", ">99%" or "1,200", sorts by it. Blanks come last either way.
function sortKey(text) {
  const found = /^(?:about )?([<>]?)[[×]?([-+]?\d[\d,]*\.?\d*(?:e[-+]?\d+)?)(?:×10\^(-?\d+))?(?![\w-]|,\d-)/.exec(text);
  if (!found) return text;
  return Number(found[2].replaceAll(",", "")) * 10 ** (found[3] ?? 0) + { "<": -0.5, ">": 0.5, "": 0 }[found[1]];
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of all(table, "th")) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const { compare } = new Intl.Collator("en", { numeric: true });
  const keyed = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex].textContent), row]);
  const kind = (key) => (typeof key === "number" ? 0 : key ? 1 : 2);
  keyed.sort(([a], [b]) => kind(a) - kind(b) || sign * (typeof a === "number" ? a - b : compare(a, b)));
  table.tBodies[0].append(...keyed.map(([, row]) => row));
}

function setUpTable(holder) {
  const [picker, filter, tally] = ["select", "input", "output"].map((tag) => holder.querySelector(tag));
  const parts = all(holder, "tbody").map((body) => [...body.rows]);

  function update() {
    const words = filter?.value.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
    let shown = 0;
    parts[0].forEach((row, at) => {
      let wanted = !picker?.value || row.dataset.frame === picker.value;
      if (wanted && words.length) {
        const text = parts.flatMap((rows) => [...rows[at].cells].map((cell) => cell.textContent)).join(" ");
        wanted = words.every((word) => text.toLowerCase().includes(word));
      }
      for (const rows of parts) rows[at].hidden = !wanted;
      shown += wanted;
    });
    if (tally) tally.value = shown < parts[0].length ? `${shown} of ${parts[0].length} rows` : `${shown} rows`;
  }

  holder.addEventListener("input", update);
  for (const heading of all(holder, "th")) heading.addEventListener("click", () => sortBy(heading));
  update();
}

function setUpMap(figure, number) {
  const find = (selector) => figure.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const sheets = all(figure, ".sheet").map((view, at) => ({ ...data.sheets[at], view, nodes: all(view, ".species") }));
  const frames = sheets.flatMap((sheet) => sheet.frames.map((frame, place) => ({ ...frame, sheet, place })));
  const [slider, picker, panel] = ["input[type=range]", "select", ".panel"].map(find);
  let frame;
  let chosen = null;

  function describe() {
    const { nodes, species } = frame.sheet;
    const at = nodes.findIndex((node) => node.dataset.id === chosen);
    nodes.forEach((node, index) => node.classList.toggle("chosen", index === at));
    panel.hidden = at < 0;
    if (at < 0) return;
    const [summary, bars, lines] = frame.details[at];
    const top = [element("h4", species[at]), element("p", frame.title, "hint"), element("p", summary)];
    panel.lastChild.replaceChildren(...top, barsOf(bars), ...lines.map(stepOf));
  }

  function choose(id) {
    chosen = id;
    describe();
  }

  function show(index) {
    frame = frames[index];
    const { view, nodes, looks } = frame.sheet;
    if (slider) slider.value = picker.selectedIndex = index;
    for (const sheet of sheets) sheet.view.hidden = sheet !== frame.sheet;
    view.querySelector(".title text").textContent = frame.heading;
    frame.marks.forEach(([look, value], at) => {
      all(nodes[at], "rect").forEach((box, which) => {
        for (const [name, setting] of Object.entries(looks[look][which])) box.setAttribute(name, setting);
      });
      for (const text of all(nodes[at], "text")) text.setAttribute("fill", looks[look].at(-1));
      nodes[at].querySelector(".value text").textContent = value;
    });
    for (const halo of all(view, ".lit")) {
      halo.setAttribute("display", halo.dataset.frames.split(" ").includes(String(frame.place)) ? "inline" : "none");
    }
    for (const follower of all(figure.closest("section"), ".table select")) {
      follower.value = [...follower.options].some((option) => option.value === frame.key) ? frame.key : "";
      follower.dispatchEvent(new Event("input", { bubbles: true }));
    }
    for (const table of all(figure.closest("section"), ".table[data-frame]")) {
      const { frame: key } = table.dataset;
      table.classList.toggle("elsewhere", key !== frame.key && frames.some((other) => other.key === key));
    }
    const canvas = view.querySelector(".canvas");
    find(".zoom").hidden = !figure.classList.contains("fit") && canvas.scrollWidth <= canvas.clientWidth;
    describe();
  }

  // The position is kept in the history, and not left to the browser, which restores the controls alone.
  const remember = () => history.replaceState({ ...history.state, [number]: frames.indexOf(frame) }, "");
  for (const control of all(figure, "input[type=range], select")) {
    control.addEventListener("input", () => show(control === slider ? Number(slider.value) : picker.selectedIndex));
    control.addEventListener("change", remember);
  }
  for (const node of all(figure, ".species")) {
    for (const kind of ["click", "focus"]) node.addEventListener(kind, () => choose(node.dataset.id));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Escape") choose(null);
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      choose(node.dataset.id);
    });
  }
  find(".close").addEventListener("click", () => choose(null));
  find("input[type=checkbox]")?.addEventListener("change", ({ target }) => {
    for (const group of all(figure, ".regulation")) group.setAttribute("display", target.checked ? "inline" : "none");
  });
  find(".zoom").addEventListener("click", ({ target }) => {
    target.textContent = figure.classList.toggle("fit") ? "Readable size" : "Fit the page";
  });
  find(".save").addEventListener("click", () => {
    const source = new XMLSerializer().serializeToString(frame.sheet.view.querySelector("svg"));
    const href = URL.createObjectURL(new Blob([source], { type: "image/svg+xml" }));
    Object.assign(document.createElement("a"), { href, download: frame.file }).click();
  });
  const kept = history.state?.[number];
  show(kept in frames ? kept : data.start);
}

all(document, ".table").forEach(setUpTable);
all(document, "figure.map").forEach(setUpMap);

addEventListener("beforeprint", () => {
  const folded = all(document, "details:not([open])");
  for (const block of folded) block.open = true;
  addEventListener("afterprint", () => folded.forEach((block) => (block.open = false)), { once: true });
});
