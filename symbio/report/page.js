"use strict";

function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text, className: className ?? "" });
}

function percent(p) {
  if (p > 0 && p < 0.005) return "<1%";
  return p >= 0.995 && p < 1 - 1e-9 ? ">99%" : `${Math.round(100 * p)}%`;
}

function barsOf(bars) {
  const list = element("div", "", "bars");
  for (const [label, probability, colour] of bars) {
    const track = element("span", "", "track");
    const bar = track.appendChild(element("span", "", "bar"));
    Object.assign(bar.style, { width: `${100 * probability}%`, background: colour });
    list.append(element("span", label), track, element("span", percent(probability)));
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

function setUp(figure) {
  const find = (selector) => figure.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const svg = find("svg");
  const nodes = [...svg.querySelectorAll(".species")];
  const pickers = [...figure.querySelectorAll("input[type=range], select")];
  let frame = Number(pickers[0]?.value ?? 0);
  let chosen = null;

  function describe() {
    nodes.forEach((node, index) => node.classList.toggle("chosen", index === chosen));
    if (chosen === null) return;
    const [summary, bars, lines] = data.frames[frame].details[chosen] ?? ["", [], []];
    find(".panel").replaceChildren(
      element("h4", data.species[chosen]),
      element("p", data.frames[frame].title, "hint"),
      element("p", summary),
      barsOf(bars),
      ...lines.map(stepOf),
    );
  }

  function show(index) {
    frame = index;
    for (const picker of pickers) picker.value = frame;
    svg.querySelector(".title text").textContent = data.frames[frame].heading;
    data.frames[frame].marks.forEach(([look, value], at) => {
      const { box, ink } = data.looks[look];
      for (const [name, setting] of Object.entries(box)) nodes[at].querySelector("rect").setAttribute(name, setting);
      for (const text of nodes[at].querySelectorAll("text")) text.setAttribute("fill", ink);
      nodes[at].querySelector(".value text").textContent = value;
    });
    for (const halo of svg.querySelectorAll(".lit")) {
      halo.setAttribute("display", halo.dataset.frames.split(" ").includes(String(frame)) ? "inline" : "none");
    }
    describe();
  }

  for (const picker of pickers) picker.addEventListener("input", () => show(Number(picker.value)));
  nodes.forEach((node, index) => {
    const choose = () => {
      chosen = index;
      describe();
    };
    node.addEventListener("click", choose);
    node.addEventListener("focus", choose);
  });
  find("input[type=checkbox]")?.addEventListener("change", (event) => {
    svg.querySelector(".regulation").setAttribute("display", event.target.checked ? "inline" : "none");
  });
  find(".zoom").addEventListener("click", (event) => {
    event.target.textContent = find(".canvas").classList.toggle("full") ? "Fit the page" : "Full size";
  });
  find(".zoom").hidden = svg.width.baseVal.value <= find(".canvas").clientWidth;
  find(".save").addEventListener("click", () => {
    const source = new XMLSerializer().serializeToString(svg);
    const href = URL.createObjectURL(new Blob([source], { type: "image/svg+xml" }));
    Object.assign(document.createElement("a"), { href, download: "map.svg" }).click();
  });
  show(frame); // a browser may have restored the slider's position
}

document.querySelectorAll("figure.map").forEach(setUp);
