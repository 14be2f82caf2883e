"use strict";

// Text from the process reaches the page only through textContent.

const POLL = 1000; // milliseconds between reports
const PATIENCE = 10000; // how long to wait for one
const MIN_SPAN = 5, SPAN = 60; // seconds that a chart covers, at first and in the end
const WIDTH = 60, HEIGHT = 20; // of a chart's viewBox
const MAX_ROWS = 200; // more would make the page slow; the filter finds the rest

// Formats. A figure that is not known, such as a rate before the second report, is NaN.

function scaled(n, step, units) {
  if (!Number.isFinite(n)) return "–";
  let i = 0;
  for (; Math.abs(n) >= 999.5 && i < units.length - 1; i++) n /= step;
  return Number(n.toPrecision(Math.abs(n) < 1 ? 2 : 3)) + units[i];
}
const number = n => scaled(n, 1000, ["", "k", "M", "G", "T", "P", "E"]);
const bytes = n => scaled(n, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"]);
const duration = ns => ns >= 120e9 && Number.isFinite(ns) ? Math.floor(ns / 60e9) + " min"
  : ns === 0 ? "0 s" : scaled(ns, 1000, [" ns", " µs", " ms", " s"]);
// Rounded down, so that 100% means every one.
const percent = x => Number.isFinite(x) ? Math.floor(Math.min(Math.max(x, 0), 1) * 1000 + 1e-9) / 10 + "%" : "–";
const perSecond = format => n => Number.isFinite(n) ? format(n) + "/s" : "–";
const plural = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

// The figures of each kind of row. value gets the row's latest entry, and a
// function that gives a total's growth a second. top is the least height of the chart.
const FIGURES = {
  gc: [
    {label: "Allocation", format: perSecond(bytes), value: (g, rate) => rate("allocBytes"),
      detail: g => `${bytes(g.allocBytes)} in ${number(g.allocObjects)} objects`},
    {label: "Collections", format: perSecond(number), value: (g, rate) => rate("collections"),
      detail: g => `${number(g.collections)} in all`},
    {label: "CPU time", format: perSecond(duration), value: (g, rate) => rate("cpuTime"),
      detail: g => `${duration(g.cpuTime)} in all`},
    {label: "Live heap", format: bytes, value: g => g.collections ? g.liveBytes : NaN, // a collection measures it
      detail: g => (g.goalBytes < 2 ** 60 ? `goal ${bytes(g.goalBytes)}` : "no goal") + (g.limitBytes ? `, limit ${bytes(g.limitBytes)}` : "")},
    {label: "Goroutines", format: number, value: g => g.goroutines, detail: () => ""},
  ],
  memory: [
    {label: "Hit rate", format: percent, top: () => 1, value: (p, rate) => Math.min(rate("hits") / rate("gets"), 1),
      detail: p => p.gets ? `${percent(p.hits / p.gets)} overall` : "no Gets yet"},
    {label: "Gets", format: perSecond(number), value: (p, rate) => rate("gets"),
      detail: p => `${number(p.gets)} Gets, ${number(p.puts)} Puts`},
    {label: "Bytes held", format: bytes, value: p => p.idleBytes,
      detail: p => `${number(p.idle)} idle`},
    {label: "Dropped", format: perSecond(number), value: (p, rate) => rate("drops"),
      detail: p => `${number(p.dropsBySize)} for size, ${number(p.dropsByBudget)} for budget`},
    {label: "Expired", format: perSecond(number), value: (p, rate) => rate("expired"),
      detail: p => `${number(p.expired)} in all`},
  ],
  workers: [
    {label: "Running", format: number, top: p => p.max, value: p => p.running,
      detail: p => `${p.max > 0 ? "limit " + number(p.max) : "no limit"}, ${plural(p.workers, "worker")}`},
    {label: "Completed", format: perSecond(number), value: (p, rate) => rate("completed"),
      detail: p => `${number(p.completed)} in all, ${number(p.panics)} panicked`},
    {label: "Queued", format: number, value: p => p.queued,
      detail: p => p.queueLimit < 0 ? "no limit" : `limit ${number(p.queueLimit)}`},
    // Little's law: the queue's length over the rate at which it moves.
    {label: "Wait in queue, about", format: duration, value: (p, rate) => p.queued && p.queued / rate("completed") * 1e9,
      detail: p => `${plural(p.blocked, "submitter")} blocked`},
    {label: "Rejected", format: perSecond(number), value: (p, rate) => rate("rejected"),
      detail: p => `${number(p.rejected)} in all`},
  ],
  // An sql.DB counts neither its leases nor its Opens.
  resource: [
    {label: "Hit rate", format: percent, top: () => 1, value: (p, rate) => rate("acquires") ? Math.max(1 - rate("opens") / rate("acquires"), 0) : NaN,
      detail: p => p.acquires ? `${percent(1 - p.opens / p.acquires)} of ${number(p.acquires)} leases` : "no leases counted"},
    {label: "In use", format: number, top: p => p.max, value: p => p.inUse,
      detail: p => `${p.max > 0 ? "limit " + number(p.max) : "no limit"}, ${number(p.idle)} idle`},
    {label: "Waits", format: perSecond(number), value: (p, rate) => rate("waits"),
      detail: p => p.acquires || p.waiting || p.timeouts ? `${number(p.waiting)} in line, ${number(p.timeouts)} gave up` : `${number(p.waits)} in all`},
    {label: "Mean wait", format: duration, value: (p, rate) => rate("waitTime") / rate("waits"),
      detail: p => p.waits ? `${duration(p.waitTime / p.waits)} overall` : "no waits yet"},
    {label: "Oldest lease", format: duration, value: p => p.inUse && !p.acquires && !p.oldestLease ? NaN : p.oldestLease,
      detail: () => ""},
    {label: "Closed", format: perSecond(number), value: (p, rate) => rate("closedIdle") + rate("closedOld") + rate("discards") + rate("pingErrors"),
      detail: p => `${number(p.closedIdle)} idle, ${number(p.closedOld)} old, ${number(p.discards)} broken, ${number(p.pingErrors)} by Ping`},
  ],
};

const byId = id => document.getElementById(id);
const clone = id => byId(id).content.firstElementChild.cloneNode(true);

// Writing only what changed keeps the reader's selection.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// A Row is one pool, or the collector, with its recent history.
class Row {
  constructor(kind) {
    this.figures = FIGURES[kind];
    this.history = []; // {time, values}, oldest first
    this.entry = null;
    this.element = null; // made when it is first shown
  }

  // record takes the row's entry in a report made at time, in seconds.
  record(entry, time) {
    const before = this.entry, elapsed = time - this.history.at(-1)?.time;
    // A total that fell means that the process was restarted.
    const rate = total => elapsed > 0 && entry[total] >= before[total] ? (entry[total] - before[total]) / elapsed : NaN;
    this.history = this.history.filter(h => h.time >= time - SPAN && h.time < time);
    this.history.push({time, values: this.figures.map(f => f.value(entry, rate))});
    this.entry = entry;
  }

  draw() {
    if (!this.element) {
      this.element = clone("row");
      this.element.querySelector(".figures").append(...this.figures.map(() => clone("figure")));
    }
    const {element, entry} = this;
    setText(element.querySelector("h3"), entry.name);
    setText(element.querySelector(".count"), entry.count > 1 ? `sum of ${entry.count} pools` : "");
    element.querySelectorAll(".figure").forEach((box, i) => {
      const figure = this.figures[i];
      setText(box.querySelector(".label"), figure.label);
      setText(box.querySelector(".value"), figure.format(this.history.at(-1).values[i]));
      setText(box.querySelector(".detail"), figure.detail(entry));
      chart(box, this.history.map(h => [h.time, h.values[i]]), figure.top?.(entry) ?? 0);
    });
    element.classList.toggle("troubled", entry.warnings.length > 0);
    const list = element.querySelector(".warnings");
    while (list.children.length > entry.warnings.length) list.lastChild.remove();
    entry.warnings.forEach((w, i) => setText(list.children[i] ?? list.appendChild(document.createElement("li")), w.message));
  }
}

// chart draws [time, value] points, the latest at the right, with gaps for unknown values.
function chart(box, points, top) {
  const now = points.at(-1)[0], span = Math.max(now - points[0][0], MIN_SPAN);
  top = Math.max(top, ...points.map(p => p[1]).filter(Number.isFinite)) || 1;
  const runs = [[]];
  for (const [time, value] of points) {
    if (Number.isFinite(value)) runs.at(-1).push([(WIDTH * (1 - (now - time) / span)).toFixed(2), (HEIGHT * (1 - value / top)).toFixed(2)]);
    else runs.push([]);
  }
  const drawn = runs.filter(run => run.length > 0);
  box.querySelector(".line").setAttribute("d", drawn.map(run => `M${run[0]}L${run.join(" ")}`).join(""));
  box.querySelector(".area").setAttribute("d", drawn.map(run => `M${run[0][0]},${HEIGHT}L${run.join(" ")}V${HEIGHT}Z`).join(""));
}

const collector = new Row("gc");
let pools = new Map(); // Rows by kind and name, in the report's order

function record(report) {
  const time = Date.parse(report.time) / 1000;
  const next = new Map();
  for (const entry of report.pools) {
    const key = `${entry.kind} ${entry.name}`;
    next.set(key, pools.get(key) ?? new Row(entry.kind));
    next.get(key).record(entry, time);
  }
  pools = next;
  collector.record({...report.gc, name: "Whole process", warnings: []}, time);
}

// fill makes a section show these rows.
function fill(kind, rows) {
  rows.forEach(row => row.draw());
  byId(kind).hidden = rows.length === 0;
  const list = byId(kind).querySelector(".rows");
  if (list.children.length !== rows.length || rows.some((row, i) => list.children[i] !== row.element)) {
    list.replaceChildren(...rows.map(row => row.element));
  }
}

function draw() {
  const all = [...pools.values()];
  const isTroubled = row => row.entry.warnings.length > 0;
  const filter = byId("filter").value.trim().toLowerCase();
  const matches = all.filter(row => row.entry.name.toLowerCase().includes(filter) && (isTroubled(row) || !byId("troubled").checked));
  // Where not all fit, those with warnings have the first claim.
  const shown = new Set([...matches.filter(isTroubled), ...matches.filter(row => !isTroubled(row))].slice(0, MAX_ROWS));

  fill("gc", [collector]);
  for (const kind of ["memory", "workers", "resource"]) {
    fill(kind, matches.filter(row => row.entry.kind === kind && shown.has(row)));
  }

  const troubled = all.filter(isTroubled).length;
  const held = all.reduce((sum, row) => sum + (row.entry.idleBytes ?? 0), 0);
  setText(byId("summary"), `${plural(all.length, "pool")}, ${bytes(held)} held, ${troubled || "none"} with warnings`);
  byId("summary").classList.toggle("troubled", troubled > 0);

  let note = "";
  if (all.length === 0) note = "No pool is listed. Give a pool a Name to see it here; a memory pool appears at its first use.";
  else if (matches.length === 0) note = "No pool matches.";
  else if (matches.length > shown.size) note = `Showing ${shown.size} of ${matches.length} pools. Filter by name to find the others.`;
  setText(byId("note"), note);
  byId("note").hidden = !note;
}

// The page's own address, less any user name and password, which fetch refuses.
const source = new URL(location.origin + location.pathname + location.search);
source.searchParams.set("format", "json");
byId("json").href = source;

let paused = false;

async function poll() {
  if (!paused && !document.hidden) {
    try {
      const response = await fetch(source, {signal: AbortSignal.timeout(PATIENCE)});
      if (!response.ok) throw new Error(`status ${response.status}`);
      const report = await response.json();
      if (!paused) {
        record(report);
        draw();
      }
      byId("offline").hidden = true;
    } catch (error) {
      const last = new Date(collector.history.at(-1).time * 1000).toLocaleTimeString();
      setText(byId("offline"), `The process does not answer (${error.message}). These figures are from ${last}. Still trying.`);
      byId("offline").hidden = false;
    }
  }
  setTimeout(poll, POLL);
}

byId("filter").addEventListener("input", draw);
byId("troubled").addEventListener("change", draw);
byId("pause").addEventListener("click", () => {
  paused = !paused;
  setText(byId("pause"), paused ? "Resume" : "Pause");
});

record(JSON.parse(byId("report").textContent));
draw();
setTimeout(poll, POLL / 4); // soon, as rates take two reports
