// Every control changes the view, and `render` makes the page show the view.

const list = new List();
const player = new Player(() => {
  view.frame = String(player.frame);
  player.request === null ? writeAddress() : writeAddressSoon();
  drawFrame();
});
let scene, picture;

function choose(changes, write = writeAddress) {
  Object.assign(view, changes);
  render("frame" in changes);
  write();
}

// A step that Back undoes.
function visit(changes) {
  writeAddress();
  choose({ relation: "", frame: "", ...changes }, () => writeAddress("pushState"));
  $("videos").scrollIntoView({ block: "nearest" });
}

function pick(relation, write) {
  const frame = holdsAt(player.frame)(relation) ? player.frame : relation.begin;
  player.pause();
  choose({ relation: String(relation.index), frame: String(frame) }, write);
}

function seek(frame, write = writeAddress) {
  player.seek(frame);
  view.frame = String(player.frame);
  drawFrame();
  write();
}

function render(seeks) {
  const number = Math.max(summary.videos.findIndex(({ id }) => id === view.video), 0);
  view.video = summary.videos[number].id;
  if (scene?.id !== view.video) {
    player.open((scene = new Scene(number)));
    $("timeline").scrollTop = 0;
  }
  const inForce = filters(), shown = scene.relations.filter((each) => inForce.every(({ passes }) => passes(each)));
  list.show(scene, shown, shown.find(({ index }) => String(index) === view.relation));
  if (seeks) {
    const first = list.chosen ?? shown[0];
    player.seek(view.frame !== "" ? Number(view.frame) : first ? (first.begin + first.end) / 2 : 0);
    view.frame = String(player.frame);
  }
  showControls();
  showVideos(scene.id);
  explain(inForce, shown);
  drawFrame();
}

function showControls() {
  const offer = (select, names, chosen) => {
    const sorted = [...new Set([...names, chosen])].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
    select.replaceChildren(new Option("all", ""), ...sorted.map((name) => new Option(name, name)));
    select.value = chosen;
  };
  offer($("objects"), scene.tracks.map((each) => each.name), view.object);
  offer($("predicates"), scene.relations.map((each) => each.predicate), view.predicate);
  $("causes").value = view.cause;
  if ($("threshold").value !== view.threshold) $("threshold").value = view.threshold;
  for (const box of $("outcomes").querySelectorAll("input")) box.checked = !view.hide.split(",").includes(box.value);
}

function explain(inForce, shown) {
  const { chosen } = list, total = scene.relations.length;
  $("count").textContent = `${shown.length} of ${total} relations`;
  $("detail").textContent = !chosen ? "" : [`${chosen.sentence}, ${scene.span(chosen)}`, chosen.cause && `False: ${list.why(chosen)}`].filter(Boolean).join(". ");
  const undoing = inForce.flatMap(({ key, name, passes }) => {
    const count = scene.relations.filter((each) => !passes(each)).length;
    const button = element("button", "", `Undo ${name}, which hides ${count}`);
    return count ? Object.assign(button, { onclick: () => choose({ [key]: "" }) }) : [];
  });
  $("empty").replaceChildren(...(shown.length ? [] : total ? ["The filters hide every relation.", ...undoing] : ["This video has no relations."]));
}

function drawFrame() {
  const { frame } = player, { chosen, relations } = list;
  const wanted = chosen ? [chosen, ...(chosen.resembles ? [{ ...chosen.resembles, score: null }] : [])] : relations;
  const current = wanted.filter(holdsAt(frame));
  picture = new Picture(scene, frame);
  const labelled = picture.draw(current);
  $("caption").textContent = chosen ? "Showing the chosen relation alone. Click its row again to see all."
    : labelled < current.length ? `${labelled} of ${current.length} current relations have room for a label. Filter them, or choose a row.` : "";
  $("scrubber").value = frame;
  $("time").textContent = `frame ${frame}, ${clock(scene.seconds(frame))}`;
  $("relations").style.setProperty("--now", `${(100 * frame) / scene.frames}%`);
}

function frameUnder(event) {
  const { left, width } = $("axis").getBoundingClientRect();
  return ((event.clientX - left) / width) * scene.frames;
}

function onRowClick(event) {
  const relation = scene.relations[event.target.closest(".row")?.dataset.index];
  if (!relation) return;
  if (event.target.closest(".lane")) choose({ relation: String(relation.index), frame: String(Math.floor(frameUnder(event))) });
  else if (relation === list.chosen) choose({ relation: "" });
  else pick(relation);
}

function onKey(event) {
  if (event.target.matches("input, select") || event.altKey || event.metaKey || event.ctrlKey) return;
  const { relations } = list, place = relations.indexOf(list.chosen), write = event.repeat ? writeAddressSoon : writeAddress;
  const row = { ArrowDown: place + 1, ArrowUp: place - 1 }[event.key], step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Escape") choose({ relation: "" });
  else if (step) seek(player.frame + step, write);
  else if (row === undefined || !relations.length) return;
  else pick(relations[Math.max(0, Math.min(row, relations.length - 1))], write);
  event.preventDefault();
}

function listen() {
  $("videos").onchange = ({ target }) => visit({ video: target.value });
  for (const key of ["object", "predicate", "cause"]) $(`${key}s`).onchange = ({ target }) => choose({ [key]: target.value });
  $("threshold").oninput = ({ target }) => choose({ threshold: target.value });
  $("outcomes").onchange = () => choose({ hide: [...$("outcomes").querySelectorAll("input:not(:checked)")].map((box) => box.value).join() });
  $("scrubber").oninput = ({ target }) => seek(Number(target.value), writeAddressSoon);
  $("scrubber").onchange = () => writeAddress();
  $("axis").onclick = (event) => seek(frameUnder(event));
  $("play").onclick = () => (player.request === null ? player.play() : (player.pause(), writeAddress()));
  $("canvas").onclick = ({ offsetX, offsetY }) => {
    const name = picture.trackAt(offsetX, offsetY)?.name ?? "";
    choose({ object: name === view.object ? "" : name, relation: "" });
  };
  $("save").onclick = () => list.save();
  $("timeline").onscroll = () => list.fill();
  $("rows").onclick = onRowClick;
  document.onkeydown = onKey;
  window.onresize = () => render(false);
  window.onpopstate = window.onpageshow = restore;
}

function restore() {
  clearTimeout(pendingWrite);
  player.pause();
  readAddress();
  render(true);
}

$("title").textContent = document.title = `Relations in ${summary.title}`;
$("overview").hidden = summary.videos.length < 2 && !summary.scores;
if (summary.scores) showScores(summary.scores);
if (summary.videos.length) {
  listen();
  restore();
} else $("empty").textContent = "The file names no video.";
