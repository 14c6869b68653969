// A reporter for `node --test` that writes one line of JSON for each result.

const LOAD_ERROR = /SyntaxError|ERR_MODULE_NOT_FOUND|Cannot find (module|package)|ERR_UNKNOWN_FILE_EXTENSION/;

export default async function* report(events) {
  const titles = [];
  const printed = new Map();
  for await (const { type, data } of events) {
    if (type === "test:stderr") {
      printed.set(data.file, (printed.get(data.file) ?? "") + data.message);
    } else if (type === "test:start") {
      titles.length = data.nesting;
      titles.push(data.name);
    } else if (type === "test:pass" || type === "test:fail") {
      const error = data.details?.error;
      // A group is only the sum of its tests, unless it fails by itself.
      if (data.details?.type === "suite" && (!error || error.failureType === "subtestsFailed")) continue;
      const file = (data.file ?? "").startsWith("file:") ? decodeURI(new URL(data.file).pathname) : (data.file ?? "");
      // A file that declares no test, or that cannot be loaded, is reported under its own name.
      const isFile = data.nesting === 0 && /\.[cm]?[jt]sx?$/.test(data.name) && file.endsWith(data.name.replace(/^\.\//, ""));
      const output = [...printed].filter(([name]) => file.endsWith(name.replace(/^\.\//, ""))).map(([, text]) => text).join("");
      let outcome = error ? "failed" : "passed";
      if (data.skip || data.todo) outcome = "skipped";
      if (isFile && error && LOAD_ERROR.test(output)) outcome = "did-not-build";
      const cause = String(error?.cause?.message ?? error?.message ?? "");
      yield JSON.stringify({
        file,
        name: isFile ? "" : [...titles.slice(0, data.nesting), data.name].join(" > "),
        title: isFile ? "" : data.name,
        outcome,
        detail: isFile && error ? (output.match(/^\w*Error\b.*/m)?.[0] ?? output) : cause,
      }) + "\n";
    }
  }
}
