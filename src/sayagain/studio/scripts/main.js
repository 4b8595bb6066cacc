import "./call.js";
import "./form.js";
import "./logs.js";
import "./predictions.js";
import "./sounds.js";
import "./spreadsheet.js";
import "./training.js";
import "./yaml.js";
import { start } from "./draft.js";

start();
