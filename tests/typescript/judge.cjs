// Usage: node judge.cjs FOLDER. Gives each FOLDER/NAME.schema.json to Ajv and json2ts, with no option set.
// Writes FOLDER/NAME.ts, and prints what Ajv logged and its verdicts on FOLDER/cases.json.
const fs = require("node:fs");
const path = require("node:path");
const { compileFromFile } = require("json-schema-to-typescript");

const classes = { Ajv: require("ajv"), Ajv2020: require("ajv/dist/2020") };
const folder = process.argv[2];
const read = (name) => JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));

async function main() {
  const logged = [];
  console.warn = (message) => logged.push(message);
  const verdicts = { Ajv: {}, Ajv2020: {} };
  for (const [contract, documents] of Object.entries(read("cases.json"))) {
    const file = `${contract}.schema.json`;
    for (const [name, Class] of Object.entries(classes)) {
      const validate = new Class().compile(read(file));
      verdicts[name][contract] = documents.map((document) => validate(document));
    }
    // Formatting takes most of the time, and changes no type.
    const types = await compileFromFile(path.join(folder, file), { format: false });
    fs.writeFileSync(path.join(folder, `${contract}.ts`), types);
  }
  console.log(JSON.stringify({ logged, verdicts }));
}

main();
