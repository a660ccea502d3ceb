// An RTTM parser for `mtp adversarial fuzz`. The second argument switches on a bug.
const [file, bug] = process.argv.slice(2);
const text = require("fs").readFileSync(file, "utf8");
const ms = (seconds) => Math.round(seconds * 1000);
const spans = [];
for (const line of text.split("\n")) {
  const fields = line.trim().split(bug === "tabs" ? / +/ : /\s+/);
  if (fields[0] !== "SPEAKER") continue;
  const [onset, duration] = fields.slice(3, 5).map(Number);
  if (!(onset >= 0 && duration >= 0 && fields.length >= 8 && fields.length <= 10)) {
    throw new Error(`cannot read: ${line}`);
  }
  spans.push({ recording: fields[1], speaker: fields[7], start_ms: ms(onset), end_ms: ms(onset) + ms(duration) });
}
console.log(JSON.stringify(spans));
