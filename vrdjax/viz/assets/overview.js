// All the videos together: their table, the scores, and charts whose bars lead to their cases.

// A video's counts are rows of [count, predicate, outcome, cause].
const countOf = (video, test) => video.counts.reduce((sum, [count, ...kind]) => sum + count * test(...kind), 0);
const isCase = (chosen) => (predicate, _, cause) =>
  (!chosen.predicate || predicate === chosen.predicate) && (!chosen.cause || cause === chosen.cause);

function showVideos(current) {
  const fits = isCase(view), byOutcome = (name) => (video) => countOf(video, (...kind) => kind[1] === name && fits(...kind));
  const columns = summary.scores
    ? { video: (v) => v.id, AP: (v) => v.AP, hits: byOutcome("hit"), false: byOutcome("false"), missed: byOutcome("missed") }
    : { video: (v) => v.id, relations: byOutcome("") };
  const key = view.sort.replace(/^-/, ""), sign = view.sort.startsWith("-") ? -1 : 1, videos = [...summary.videos];
  if (Object.hasOwn(columns, key)) {
    const values = new Map(videos.map((video) => [video, columns[key](video) ?? sign * Infinity]));
    videos.sort((a, b) => sign * ((values.get(a) > values.get(b)) - (values.get(a) < values.get(b))));
  }
  const titles = Object.keys(columns).map((name) => {
    const button = element("button", "", name + (name !== key ? "" : sign > 0 ? " ↑" : " ↓"));
    button.onclick = () => choose({ sort: view.sort === name ? `-${name}` : name });
    return element("th", "", button);
  });
  $("overview").querySelector("thead").replaceChildren(element("tr", "", ...titles));
  $("overview").querySelector("tbody").replaceChildren(...videos.map((video) => {
    const values = Object.entries(columns).slice(1).map(([name, of]) => of(video)?.toFixed(name === "AP" ? 1 : 0) ?? "");
    const cells = [element("button", "", video.id), ...values].map((each) => element("td", "", each));
    const row = element("tr", video.id === current ? "chosen" : "", ...cells);
    row.onclick = () => visit({ video: video.id });
    return row;
  }));
  $("videos").replaceChildren(...videos.map(({ id, AP }) => new Option(AP === null ? id : `${id} (AP ${AP.toFixed(0)})`, id)));
  $("videos").value = current;
}

// Opens the video with the most of them.
function showCases(chosen) {
  const counts = summary.videos.map((video) => countOf(video, isCase(chosen)));
  const video = summary.videos[counts.indexOf(Math.max(...counts))].id;
  visit({ object: "", predicate: "", cause: "", threshold: "", hide: "", ...chosen, video });
}

function showScores(scores) {
  const chart = (title, rows) => $("charts").append(element("section", "", element("h2", "", title), ...rows));
  const bar = (label, text, share, chosen) =>
    Object.assign(barRow(chosen ? "button" : "div", label, text, 0, share), { onclick: chosen && (() => showCases(chosen)) });
  const percent = (label, value, chosen) => bar(label, value.toFixed(1), value / 100, chosen);
  for (const [name, range] of Object.entries(scores.intervals)) {
    const parts = [["span", name], ["b", scores[name].toFixed(1)], ["small", range.map((each) => each.toFixed(1)).join(" to ")]];
    $("scores").append(element("div", "", ...parts.map(([tag, text]) => element(tag, "", text))));
  }
  const rest = scores.predicted < scores.videos ? "; the others score zero" : "";
  $("coverage").textContent = `Predictions for ${scores.predicted} of ${scores.videos} videos${rest}. Below each score is its 95% interval.`;
  const faults = Object.entries(scores.false_positives), most = Math.max(1, ...faults.map(([, { count }]) => count));
  chart("False relations, by cause", faults.map(([cause, { count }]) => bar(words(cause), String(count), count / most, { cause })));
  chart("mAP with one cause mended", [percent("as it is", scores.mAP), ...faults.map(([cause, f]) => percent(words(cause), f.mAP_if_mended, { cause }))]);
  chart("AP by predicate (true relations)", Object.entries(scores.predicates).map(([predicate, p]) => percent(`${predicate} (${p.count})`, p.AP, { predicate })));
  chart(`Recall, and its ceiling with the ${scores.ceiling_of}`, [
    ...Object.entries({ "R@100": scores["R@100"], ...scores.mean_recall }).map(([name, value]) => percent(name, value)),
    percent("ceiling, with the best spans", scores.recall_ceiling.best_spans),
    percent("ceiling, with whole overlaps", scores.recall_ceiling.whole_overlaps),
  ]);
  if (scores.zero_shot) chart("Zero-shot", Object.entries(scores.zero_shot).map(([name, value]) => percent(name, value)));
  $("causes").replaceChildren(new Option("all", ""), ...faults.map(([cause]) => new Option(words(cause), cause)));
  document.body.classList.add("is-judged");
}
