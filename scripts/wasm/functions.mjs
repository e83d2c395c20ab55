// Reads a WebAssembly module's functions, and writes it again with them in another order.

const SECTION = { custom: 0, function: 3, export: 7, start: 8, element: 9, code: 10 };
/** `call` and `ref.func`. */
const NAMES_A_FUNCTION = [0x10, 0xd2];
/** How many numbers follow each opcode from the first to the last of a row. The other plain ones have none. */
const OPERANDS = [[0x02, 0x04, 1], [0x0c, 0x0d, 1], [0x11, 0x11, 2], [0x20, 0x26, 1], [0x28, 0x3e, 2], [0x3f, 0x42, 1], [0xd0, 0xd0, 1]];
/** The same for the opcodes after the prefix 0xfc. */
const BULK_OPERANDS = [0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 2, 1, 2, 1, 2, 1, 1, 1];

const leb = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)]);
const sized = (bytes) => Buffer.concat([Buffer.from(leb(bytes.length)), bytes]);
const vector = (items) => Buffer.concat([Buffer.from(leb(items.length)), ...items]);

class Reader {
  at = 0;
  /** Where each function that it has passed is named, as [start, end, index]. */
  mentions = [];

  constructor(bytes) {
    this.bytes = bytes;
  }

  take = (length) => this.bytes.subarray(this.at, (this.at += length));
  sized = () => this.take(this.number());
  list = (item) => Array.from({ length: this.number() }, item);
  skip = (numbers) => Array.from({ length: numbers }, () => this.number());

  number() {
    const byte = this.bytes[this.at++];
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  function() {
    const [start, index] = [this.at, this.number()];
    this.mentions.push([start, this.at, index]);
  }

  instruction() {
    const opcode = this.bytes[this.at++];
    if (NAMES_A_FUNCTION.includes(opcode)) this.function();
    else if (opcode === 0x0e) this.skip(this.number() + 1);
    else if (opcode === 0x1c) this.skip(this.number());
    else if (opcode === 0x43 || opcode === 0x44) this.take(opcode === 0x43 ? 4 : 8);
    else if (opcode === 0xfc) this.skip(BULK_OPERANDS[this.number()]);
    else if (opcode > 0xd2 || (opcode > 0x05 && opcode < 0x0b) || (opcode > 0x11 && opcode < 0x1a)) throw new Error(`unknown opcode ${opcode}`);
    else this.skip(OPERANDS.find(([first, last]) => opcode >= first && opcode <= last)?.[2] ?? 0);
  }

  body() {
    this.list(() => this.skip(2));
    while (this.at < this.bytes.length) this.instruction();
  }

  exports() {
    this.list(() => (this.sized() && this.number() === 0 ? this.function() : this.number()));
  }

  elements() {
    this.list(() => {
      const flags = this.number();
      if (flags > 3) throw new Error("a table is filled by expressions");
      // Its table, its offset's three parts and its kind, as far as it has them.
      this.skip([3, 1, 5, 1][flags]);
      this.list(() => this.function());
    });
  }
}

/** `bytes`, with each function that the Reader's `method` meets given its new index. */
function renumber(bytes, method, newIndex) {
  const reader = new Reader(bytes);
  reader[method]();
  const parts = reader.mentions.flatMap(([start, , index], at) => [bytes.subarray(reader.mentions[at - 1]?.[1], start), Buffer.from(leb(newIndex(index)))]);
  return Buffer.concat([...parts, bytes.subarray(reader.mentions.at(-1)?.[1])]);
}

/** `arrange` is given the bodies, and returns their positions in the new order. Names are left out. */
export function reorderFunctions(wasm, arrange) {
  const [module, sections] = [new Reader(wasm), new Map()];
  const header = module.take(8);
  while (module.at < wasm.length) sections.set(module.number(), module.sized());
  sections.delete(SECTION.custom);

  const [signatures, code] = [SECTION.function, SECTION.code].map((id) => new Reader(sections.get(id)));
  const [types, bodies] = [signatures.list(() => signatures.number()), code.list(code.sized)];
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === "function").length;
  const order = arrange(bodies);
  const moved = new Map(order.map((old, now) => [imported + old, imported + now]));
  const newIndex = (index) => moved.get(index) ?? index;

  sections.set(SECTION.function, vector(order.map((old) => Buffer.from(leb(types[old])))));
  sections.set(SECTION.code, vector(order.map((old) => sized(renumber(bodies[old], "body", newIndex)))));
  for (const [id, method] of [[SECTION.export, "exports"], [SECTION.start, "function"], [SECTION.element, "elements"]]) {
    if (sections.has(id)) sections.set(id, renumber(sections.get(id), method, newIndex));
  }
  const reordered = Buffer.concat([header, ...[...sections].flatMap(([id, bytes]) => [Buffer.of(id), sized(bytes)])]);
  // This throws if a call has gone astray, since its types would not match.
  new WebAssembly.Module(reordered);
  return reordered;
}
