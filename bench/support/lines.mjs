/** Calls `onLine` with the bytes of each line, its line break included. */
export function onLines(stream, onLine) {
  const held = [];
  stream.on('data', (chunk) => {
    let rest = chunk;
    for (let end = rest.indexOf(10); end !== -1; end = rest.indexOf(10)) {
      const last = rest.subarray(0, end + 1);
      rest = rest.subarray(end + 1);
      onLine(held.length > 0 ? Buffer.concat([...held.splice(0), last]) : last);
    }
    if (rest.length > 0) held.push(rest);
  });
}
