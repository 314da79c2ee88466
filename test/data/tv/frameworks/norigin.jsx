import { FocusContext, init, setFocus, useFocusable } from '@noriginmedia/norigin-spatial-navigation';
import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { ROWS, select } from './grid.js';

function Tile({ name }) {
  const { ref } = useFocusable({ focusKey: name, onEnterPress: () => select(name) });
  return <div ref={ref} className="tile">{name}</div>;
}

function Row({ names }) {
  const { ref, focusKey } = useFocusable();
  const tiles = names.map((name) => <Tile key={name} name={name} />);
  return <FocusContext.Provider value={focusKey}><div ref={ref}>{tiles}</div></FocusContext.Provider>;
}

function Grid() {
  useEffect(() => void setFocus('Film 1'), []);
  return ROWS.map((names) => <Row key={names[0]} names={names} />);
}

init();
createRoot(document.getElementById('app')).render(<Grid />);
