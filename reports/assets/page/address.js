// The page's address holds the open bug and the filters: #ID?name=value.

function readAddress() {
  const [id, ...query] = location.hash.slice(1).split('?');
  return {open: new URLSearchParams(`id=${id}`).get('id'), ...Object.fromEntries(new URLSearchParams(query.join('?')))};
}

// Back returns to the view before, unless this one replaces it.
function writeAddress({open, ...choices}, replaces) {
  const query = new URLSearchParams(Object.entries(choices).filter(([, value]) => value)).toString();
  const fragment = `#${encodeURIComponent(open)}${query && '?'}${query}`;
  history[replaces ? 'replaceState' : 'pushState'](null, '', fragment);
}
