import './ui/tokens.css';
import './ui/controls.css';
import './ui/surfaces.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App';

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
