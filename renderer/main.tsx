import './theme.css'
import './ui/controls.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app.tsx'
import { stayConnected } from './engine/connection.ts'
import { followRuns } from './screen.ts'
import { dropStrayClicks } from './ui/stray-clicks.ts'
import { followFrames } from './viewer/use-film.ts'
import { rememberWindow } from './window-memory.ts'

const root = document.getElementById('root')
if (!root) throw new Error('index.html has no #root')

followRuns()
rememberWindow()
dropStrayClicks()
followFrames()
void stayConnected()

createRoot(root).render(
  <StrictMode>
    <App />
  </StrictMode>,
)
