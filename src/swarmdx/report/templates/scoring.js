// The model's arithmetic, as in swarmdx.model. A test holds the two to the same risks.
const MOST_LOG_ODDS = 30;
const MOST_WANTED = 5;
const MOST_EXACT_COLUMNS = 9;
const SAMPLED_ROWS = 4096;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const clip = (value, most) => Math.min(Math.max(value, -most), most);
const logistic = (logOdds) => 1 / (1 + Math.exp(-logOdds));

function dot(first, second) {
  let total = 0;
  for (let i = 0; i < first.length; i++) total += first[i] * second[i];
  return total;
}

// The line through the points, flat beyond them.
function interpolate(x, knots, values) {
  const above = knots.findIndex((knot) => knot > x);
  if (above <= 0) return values.at(above);
  const below = above - 1;
  return (
    values[below] + ((values[above] - values[below]) * (x - knots[below])) / (knots[above] - knots[below])
  );
}

// A scaler's end pieces run on, unless they have no width.
function scale(x, knots, values) {
  const slope = (from, to) =>
    knots.at(to) > knots.at(from) ? (values.at(to) - values.at(from)) / (knots.at(to) - knots.at(from)) : 0;
  if (x < knots[0]) return values[0] + (x - knots[0]) * slope(0, 1);
  if (x > knots.at(-1)) return values.at(-1) + (x - knots.at(-1)) * slope(-2, -1);
  return interpolate(x, knots, values);
}

function encode({ sources, roles, fills }, row) {
  const VALUE = -1;
  return sources.map((source, i) => {
    if (Number.isNaN(row[source])) return fills[i];
    return roles[i] === VALUE ? clip(row[source], 1e100) : Number(row[source] === roles[i]);
  });
}

const weighted = ({ coefficients, intercepts }, terms) =>
  coefficients.map((row, k) => intercepts[k] + dot(row, terms));

// Each kind of learner gives one score for each output.
const LEARNERS = {
  linear: weighted,

  curves: ({ knots, values }, x) =>
    values.map((curves) => sum(x.map((each, i) => interpolate(each, knots[i], curves[i])))),

  bumps(learner, x) {
    const heights = learner.centres.map((centre) => {
      let distance = 0;
      for (let i = 0; i < x.length; i++) {
        const gap = x[i] - centre[i];
        distance += learner.manhattan ? Math.abs(gap) : gap * gap;
      }
      return Math.expm1(-learner.gamma * distance);
    });
    return weighted(learner, heights);
  },

  trees({ roots, column, cut, left, values, intercepts }, x) {
    const leaves = roots.map((node) => {
      while (column[node] >= 0) node = left[node] + (x[column[node]] > cut[node]);
      return values[left[node]];
    });
    return intercepts.map((intercept, k) => intercept + sum(leaves.map((leaf) => leaf[k])));
  },

  network(learner, x) {
    const units = learner.hidden.map((row, unit) => logistic(learner.hidden_intercepts[unit] + dot(row, x)));
    return weighted(learner, units);
  },

  points: ({ inputs, cuts, above, points }, x) => [
    sum(points.map((worth, item) => (x[inputs[item]] >= cuts[item] === Boolean(above[item]) ? worth : 0))),
  ],
};

function memberScores({ columns, scaler, learner, weights }, encoded) {
  const x = columns.map((column, i) =>
    scaler ? scale(encoded[column], scaler.knots[i], scaler.values[i]) : encoded[column],
  );
  return LEARNERS[learner.kind](learner, x).map((score, k) => score * (weights[k] ?? weights[0]));
}

function probabilitiesOf({ encoder, members, link, odds_shift }, row) {
  const encoded = encode(encoder, row);
  const scores = members.map((member) => memberScores(member, encoded));
  const logits = link.offsets.map((offset, k) => offset + link.scale * sum(scores.map((each) => each[k])));
  if (logits.length === 1) {
    const risk = logistic(clip(logits[0], MOST_LOG_ODDS) + Math.log(odds_shift));
    return [1 - risk, risk];
  }
  const highest = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - highest));
  const total = sum(odds);
  return odds.map((each) => each / total);
}

// Shapley values from every subset of the columns. A column that is left out takes a background value.
function exactShares(risk, row, background) {
  const count = row.length;
  const risks = Array.from({ length: 2 ** count }, (_, subset) => {
    const mixed = background.map((other) => row.map((value, i) => ((subset >> i) & 1 ? value : other[i])));
    return sum(mixed.map(risk)) / background.length;
  });
  const factorial = (n) => (n > 1 ? n * factorial(n - 1) : 1);
  const weight = (subset) => {
    const size = sum(row.map((_, i) => (subset >> i) & 1));
    return (factorial(size) * factorial(count - size - 1)) / factorial(count);
  };
  return row.map((_, i) =>
    sum(
      risks.map((without, subset) =>
        (subset >> i) & 1 ? 0 : weight(subset) * (risks[subset | (1 << i)] - without),
      ),
    ),
  );
}

// Shapley values from walks that lead from a background row to the patient, each also taken in reverse.
function sampledShares(risk, row, background) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647); // the same patient always gets the same answer
  const rounds = Math.max(1, Math.floor(SAMPLED_ROWS / (2 * background.length * row.length)));
  const starts = Array(rounds).fill(background).flat();
  const shares = row.map(() => 0);
  for (const start of starts) {
    const keys = row.map(random);
    const order = [...row.keys()].sort((a, b) => keys[a] - keys[b]);
    for (const walk of [order, [...order].reverse()]) {
      const mixed = [...start];
      let before = risk(mixed);
      for (const i of walk.filter((i) => !Object.is(start[i], row[i]))) {
        mixed[i] = row[i];
        const after = risk(mixed);
        shares[i] += (after - before) / (2 * starts.length);
        before = after;
      }
    }
  }
  return shares;
}

function explanationOf(model, row, explained) {
  if (!model.background) return null;
  const background = model.background.map((other) => other.map((value) => value ?? NaN));
  const risk = (values) => probabilitiesOf(model, values)[explained];
  return {
    baseline: sum(background.map(risk)) / background.length,
    contributions: (row.length <= MOST_EXACT_COLUMNS ? exactShares : sampledShares)(risk, row, background),
  };
}

// The probabilities of the classes or, where too little is known, the columns that are most worth adding.
function assess(model, row) {
  const { weights, least } = model.coverage;
  const known = sum(weights.filter((_, i) => !Number.isNaN(row[i])));
  if (known <= 0 || known < least) {
    const blanks = [...row.keys()].filter((i) => Number.isNaN(row[i]));
    return { wanted: blanks.sort((a, b) => weights[b] - weights[a]).slice(0, MOST_WANTED) };
  }
  const probabilities = probabilitiesOf(model, row);
  return { probabilities, explain: () => explanationOf(model, row, explainedClass(probabilities)) };
}
