
"use strict";
// Names from the data reach the page through textContent and fillText alone.

const $ = (id) => document.getElementById(id);
const data = (id) => JSON.parse($(id).textContent);
const summary = data("summary");
const ARROWS = 5, FIRST_SHOWN = 15, MOST_ROWS = 400;
let scene, shown = [], chosen = null, frame = 0, playing = null;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function row(tag, label, value, from, to) {
  const bar = element("span", "bar");
  bar.style.left = `${100 * from}%`;
  bar.style.width = `${100 * (to - from)}%`;
  const node = element(tag, "row", element("span", "", label), element("small", "", value), element("span", "lane", bar));
  node.title = label;
  return node;
}

function openScene(number) {
  stop();
  scene = data(`scene-${number}`);
  scene.tracks.forEach((track, k) => {
    track.name = `${track.category} #${k + 1}`;
    track.colour = `hsl(${(k * 137 + 45) % 360} 90% 68%)`;
  });
  scene.relations = scene.relations.map(([s, predicate, o, begin, end, score, outcome]) =>
    ({ subject: scene.tracks[s], predicate, object: scene.tracks[o], begin, end, score, outcome }));

  const [width, height] = scene.size;
  $("stage").style.aspectRatio = `${width} / ${height}`;
  $("stage").style.maxWidth = `${(70 * width) / height}vh`;
  $("canvas").width = 1280;
  $("canvas").height = (1280 * height) / width;
  $("footage").hidden = !scene.footage;
  if (scene.footage) {
    URL.revokeObjectURL($("footage").src);
    const bytes = Uint8Array.from(atob(scene.footage), (letter) => letter.charCodeAt(0));
    $("footage").src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  }

  const predicates = [...new Set(scene.relations.map((each) => each.predicate))].sort();
  $("predicates").replaceChildren(new Option("all", ""), ...predicates.map((name) => new Option(name)));
  const scores = scene.relations.filter((each) => each.outcome !== "missed").map((each) => each.score);
  Object.assign($("threshold"), { min: scores.at(-1) ?? 0, max: scores[0] ?? 1 });
  $("threshold").value = scores[Math.min(FIRST_SHOWN, scores.length) - 1] ?? 0;
  $("scrubber").max = scene.frames - 1;
  const best = scene.relations[0];
  frame = best ? Math.floor((best.begin + best.end) / 2) : 0;
  filter();
  seek(frame);
}

function filter() {
  const least = Number($("threshold").value), predicate = $("predicates").value;
  const hidden = [...$("outcomes").querySelectorAll("input:not(:checked)")].map((box) => box.value);
  shown = scene.relations.filter((each) =>
    (each.outcome === "missed" || each.score >= least) &&
    (!predicate || each.predicate === predicate) && !hidden.includes(each.outcome));
  chosen = null;
  $("least").textContent = least.toFixed(2);
  $("count").textContent = `${Math.min(shown.length, MOST_ROWS)} of ${scene.relations.length} relations. Choose one to see it.`;
  $("timeline").replaceChildren(...shown.slice(0, MOST_ROWS).map(timelineRow));
  draw();
}

function timelineRow(relation) {
  const { subject, predicate, object, begin, end, score, outcome } = relation;
  const value = outcome === "missed" ? "missed" : score.toFixed(2);
  const node = row("button", `${subject.name} ${predicate} ${object.name}`, value, begin / scene.frames, end / scene.frames);
  node.title += `, frames ${begin} to ${end} ${outcome}`;
  if (outcome) node.classList.add(outcome);
  node.onclick = () => {
    document.querySelector(".chosen")?.classList.remove("chosen");
    chosen = chosen === relation ? null : relation;
    node.classList.toggle("chosen", chosen !== null);
    seek(begin <= frame && frame < end ? frame : begin);
  };
  return node;
}

function boxAt(track) {
  const [begin, end] = track.span, last = track.boxes.length / 4 - 1;
  const place = ((frame - begin) / Math.max(end - begin - 1, 1)) * last;
  const before = Math.min(Math.floor(place), last - 1), scale = $("canvas").width / scene.size[0];
  return [0, 1, 2, 3].map((side) => {
    const [a, b] = [before, before + 1].map((k) => track.boxes[4 * k + side]);
    return scale * (a + (place - before) * (b - a));
  });
}

function draw() {
  const context = $("canvas").getContext("2d"), { width, height } = $("canvas"), taken = [];
  const label = (text, x, y, colour) => {
    const length = context.measureText(text).width + 12;
    x = Math.max(0, Math.min(x, width - length));
    y = Math.max(0, Math.min(y, height - 30));
    while (taken.some(([a, b, c]) => x < a + c && a < x + length && Math.abs(y - b) < 30)) y += 31;
    taken.push([x, y, length]);
    context.fillStyle = colour;
    context.fillRect(x, y, length, 30);
    context.fillStyle = "#111";
    context.fillText(text, x + 6, y + 23);
  };
  context.clearRect(0, 0, width, height);
  Object.assign(context, { font: "22px system-ui, sans-serif", lineWidth: 3 });

  const now = (chosen ? [chosen] : shown).filter((each) => each.begin <= frame && frame < each.end);
  const arrows = now.slice(0, ARROWS).map(({ subject, predicate, object }) => {
    const [from, to] = [subject, object].map(boxAt).map(([a, b, c, d]) => [(a + c) / 2, (b + d) / 2]);
    context.strokeStyle = subject.colour;
    context.beginPath();
    context.moveTo(...from);
    context.lineTo(...to);
    context.stroke();
    return [predicate, ...from.map((value, k) => value + 0.35 * (to[k] - value) - 15), subject.colour];
  });
  const predicted = new Set(now.filter((each) => each.outcome !== "missed").flatMap((each) => [each.subject, each.object]));
  for (const track of new Set(now.flatMap((each) => [each.subject, each.object]))) {
    const [left, top, right, bottom] = boxAt(track);
    context.strokeStyle = track.colour;
    context.setLineDash(predicted.has(track) ? [] : [8, 8]);
    context.strokeRect(left, top, right - left, bottom - top);
    if (predicted.has(track) || !predicted.size) label(track.name, left - 1, top - 30, track.colour);
  }
  context.setLineDash([]);
  arrows.forEach((each) => label(...each));

  $("scrubber").value = frame;
  $("time").textContent = `frame ${frame}, ${(frame / scene.fps).toFixed(1)} s`;
  $("timeline").style.setProperty("--now", `${(100 * frame) / scene.frames}%`);
}

function seek(number) {
  stop();
  frame = number;
  if (scene.footage) $("footage").currentTime = (frame + 0.5) / scene.fps;
  draw();
}

function play() {
  if (frame >= scene.frames - 1) seek(0);
  const start = performance.now() / 1000 - frame / scene.fps;
  const tick = () => {
    const seconds = scene.footage ? $("footage").currentTime : performance.now() / 1000 - start;
    frame = Math.min(Math.floor(seconds * scene.fps), scene.frames - 1);
    draw();
    playing = requestAnimationFrame(tick);
    if (frame === scene.frames - 1) stop();
  };
  if (scene.footage) $("footage").play();
  $("play").textContent = "Pause";
  tick();
}

function stop() {
  cancelAnimationFrame(playing);
  playing = null;
  $("footage").pause();
  $("play").textContent = "Play";
}

function showScores({ diagnosis, ...scores }) {
  const chart = (title, rows) => $("charts").append(element("section", "", element("h2", "", title), ...rows));
  const percent = (label, value) => row("div", label, value.toFixed(1), 0, value / 100);
  const words = (name) => name.replaceAll("_", " ");
  for (const [name, [low, high]] of Object.entries(diagnosis.intervals)) {
    const node = element("div", "", element("span", "", name), element("b", "", scores[name].toFixed(1)));
    node.title = `95% interval: ${low.toFixed(1)} to ${high.toFixed(1)}`;
    $("scores").append(node);
  }
  const faults = Object.entries(diagnosis.false_positives), most = Math.max(1, ...faults.map(([, f]) => f.count));
  chart("False positives", faults.map(([name, { count }]) => row("div", words(name), String(count), 0, count / most)));
  chart("mAP with one cause mended", [percent("as it is", scores.mAP), ...faults.map(([name, f]) => percent(words(name), f.mAP_if_mended))]);
  chart("AP by predicate (true relations)", Object.entries(diagnosis.predicates).map(([name, p]) => percent(`${name} (${p.count})`, p.AP)));
  $("outcomes").hidden = false;
}

$("title").textContent = document.title = `Relations in ${summary.title}`;
summary.videos.forEach(({ id, AP }, k) => $("videos").add(new Option(AP === null ? id : `${id} (AP ${AP.toFixed(0)})`, k)));
$("videos").onchange = () => openScene($("videos").value);
$("predicates").onchange = $("threshold").oninput = $("outcomes").onchange = filter;
$("scrubber").oninput = () => seek(Number($("scrubber").value));
$("play").onclick = () => (playing === null ? play() : stop());
if (summary.scores) showScores(summary.scores);
if (summary.videos.length) openScene(0);
else $("count").textContent = "The file names no video.";
