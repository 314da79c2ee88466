import { Accordion, AccordionSummary, Alert, Button, Card, Checkbox, FormControlLabel, IconButton, MenuItem, Tab, Table, TableBody, TableCell, TableHead, TableRow, Tabs, TextField } from '@mui/material';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

function App() {
  const [said, say] = useState('Ready');
  const submit = (event) => {
    event.preventDefault();
    say([...new FormData(event.target).values()].join(' '));
  };
  return (
    <main>
      <Alert>{said}</Alert>
      <Tabs value={0}><Tab label="Orders" /><Tab label="Returns" /></Tabs>
      <form onSubmit={submit}>
        <TextField name="user" label="User name" required />
        <TextField name="password" label="Password" type="password" required />
        <TextField name="team" label="Team" select defaultValue="red">
          <MenuItem value="red">Red</MenuItem>
          <MenuItem value="blue">Blue</MenuItem>
        </TextField>
        <FormControlLabel control={<Checkbox name="stay" />} label="Stay signed in" />
        <Button disabled>Cancel</Button>
        <Button type="submit">Log in</Button>
      </form>
      <Table>
        <TableHead><TableRow><TableCell /><TableCell>Product</TableCell><TableCell /></TableRow></TableHead>
        <TableBody>
          {['Tea', 'Tea pot', 'Green tea'].map((name) => (
            <TableRow key={name}>
              <TableCell><Checkbox onChange={() => say(`picked ${name}`)} /></TableCell>
              <TableCell component="th" scope="row">{name}</TableCell>
              <TableCell><IconButton aria-label="remove" onClick={() => say(`removed ${name}`)}>×</IconButton></TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
      <Accordion><AccordionSummary>Terms</AccordionSummary></Accordion>
      {['Spring', 'Summer', 'Winter'].map((name) => (
        <Card key={name}><h2>{name}</h2><Button onClick={() => say(`shared ${name}`)}>Share</Button></Card>
      ))}
    </main>
  );
}

createRoot(document.getElementById('root')).render(<App />);
