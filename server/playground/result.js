// A decision as elements. Strings are only ever appended, so they stay text.

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function optionRow(label, probability, isTop) {
  const fill = element("div", "");
  fill.style.width = `${100 * probability}%`;
  const cells = [element("bdi", "", label), element("div", "bar", fill), element("span", "", `${(100 * probability).toFixed(1)}%`)];
  return element("div", isTop ? "option top" : "option", ...cells);
}

export function answerCards({ values, answers, probabilities }) {
  return Object.entries(values).map(([name, value]) => {
    const { legend, low_confidence: abstained } = Object.hasOwn(answers, name) ? answers[name] : {};
    const options = Object.entries(Object.hasOwn(probabilities, name) ? probabilities[name] : {});
    const highest = Math.max(...options.map(([, probability]) => probability));
    return element("article", "",
      element("div", "row", element("h3", "", name), element("code", "", JSON.stringify(value))),
      ...(abstained ? [element("small", "", "Under the minimum confidence.")] : []),
      ...options.map(([label, probability]) => optionRow(legend?.[label] ?? label, probability, probability === highest)));
  });
}

export function cutNotes({ usage }) {
  const notes = [];
  if (usage.truncated) {
    notes.push(`The text was cut: up to ${usage.state_tokens_dropped} of its ${usage.state_tokens} tokens were not read ` +
      `for ${usage.truncated_questions.join(", ")}.`);
  }
  if (usage.shortened_questions?.length) {
    notes.push(`The description or options were cut for ${usage.shortened_questions.join(", ")}.`);
  }
  for (const [name, { total, distinct }] of Object.entries(usage.options ?? {})) {
    notes.push(`After the cut, only ${distinct} of the ${total} options of ${name} differ.`);
  }
  return notes.map((note) => element("li", "", note));
}

export function summary({ usage, routing }, modelMilliseconds, milliseconds) {
  return [
    `${Math.round(milliseconds)} ms${modelMilliseconds ? ` (${Math.round(modelMilliseconds)} in the model)` : ""}`,
    `${usage.input_tokens} tokens`,
    usage.windows > 1 && `${usage.windows} windows`,
    routing?.model,
  ].filter(Boolean).join(" · ");
}
