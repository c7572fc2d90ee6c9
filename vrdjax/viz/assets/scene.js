// One video's tracks and relations, and the filters on them.

class Scene {
  constructor(number) {
    Object.assign(this, data(`scene-${number}`));
    const named = ([subject, predicate, object, begin, end]) => {
      [subject, object] = [this.tracks[subject], this.tracks[object]];
      return { subject, predicate, object, begin, end, sentence: `${subject.name} ${predicate} ${object.name}` };
    };
    const truths = this.truths.map(named);
    this.relations = this.relations.map((row, index) => {
      const [score, outcome, cause, resembles] = row.slice(5);
      return { ...named(row), index, score, outcome, cause, resembles: truths[resembles] };
    });
  }

  seconds(frame) {
    return this.times[frame] ?? frame / this.fps;
  }

  span({ begin, end }) {
    return `${clock(this.seconds(begin))} to ${clock(this.seconds(end))}`;
  }

  // A track has its boxes at evenly spaced frames.
  box({ span: [begin, end], boxes }, frame) {
    const last = boxes.length / 4 - 1, place = ((frame - begin) / Math.max(end - begin - 1, 1)) * last;
    const before = Math.min(Math.floor(place), last - 1);
    return [0, 1, 2, 3].map((side) => {
      const [from, to] = [before, before + 1].map((k) => boxes[4 * k + side]);
      return from + (place - before) * (to - from);
    });
  }
}

// Those in force, each with the key of the view that sets it.
function filters() {
  const least = Number(view.threshold), hidden = view.hide.split(",");
  return [
    ["object", `the object ${view.object}`, (r) => r.subject.name === view.object || r.object.name === view.object],
    ["predicate", `the predicate ${view.predicate}`, (r) => r.predicate === view.predicate],
    ["threshold", `the threshold of ${view.threshold}`, (r) => r.score === null || !(r.score < least)],
    ["cause", `the cause ${words(view.cause)}`, (r) => r.cause === view.cause],
    ["hide", `unticking ${hidden.join(" and ")}`, (r) => !hidden.includes(r.outcome)],
  ].filter(([key]) => view[key] !== "").map(([key, name, passes]) => ({ key, name, passes }));
}
