// The script of the course's and the manual's pages.

import { startTheme } from "./theme.js";

startTheme();
