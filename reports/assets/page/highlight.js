// Each language is one expression, in which a group's name is the class of what it matches.
const NUMBER = /(?<number>\b(?:0[xfd][\da-fA-F]+|\d+\.?\d*(?:e[-+]?\d+)?)[uUlLfF]*\b)/;
const language = (...parts) => new RegExp([...parts, NUMBER].map(part => part.source).join('|'), 'gm');
const words = (name, list) => new RegExp(`\\b(?<${name}>${list.trim().split(/\s+/).join('|')})\\b`);

const CUDA = language(
    /(?<comment>\/\/.*|\/\*.*?\*\/)/, /(?<string>"(?:[^"\\\n]|\\.)*")/,
    words('keyword', `asm break case const constexpr continue default do else extern false for goto if pragma return
        sizeof static struct switch template true typename union volatile while __\\w+__`),
    words('type', 'auto bool char double float int long short signed unsigned void __int128'),
    /\b(?<builtin>__\w+|threadIdx|blockIdx|blockDim|gridDim)\b/);

const ASSEMBLY = language(
    /(?<comment>\/\/.*|\/\*.*?\*\/)/, /(?<string>^[$.\w]+:)/, /(?<type>@!?%?\w+)/,
    /(?<=^ +(?:\/\*\w+\*\/ )?(?:@\S+ )?)(?<keyword>[A-Za-z][\w.:]*)/, /(?<builtin>%[\w.]+|\bU?[RP](?:\d+|Z|T)\b)/);

function highlighted(text, syntax) {
  const pieces = [];
  let done = 0;
  for (const match of text.matchAll(syntax)) {
    const kind = Object.keys(match.groups).find(name => match.groups[name] !== undefined);
    pieces.push(text.slice(done, match.index), box(`span.${kind}`, match[0]));
    done = match.index + match[0].length;
  }
  return [pieces, text.slice(done)];
}

// `changed` has the numbers of the lines to mark. It can be focused, so that the keyboard can scroll it.
function code(text, syntax, changed = []) {
  const marked = new Set(changed);
  const lines = text.split(/(?<=\n)/).map(line => syntax ? highlighted(line, syntax) : line);
  return element('pre', {tabindex: 0}, lines.map((line, index) => marked.has(index) ? box('span.changed', line) : line));
}
