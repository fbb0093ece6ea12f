package bait

import (
	"slices"
	"strconv"
	"strings"

	"antlion/emulators/bait/internal/jobs"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/lists"
)

// valueOf returns a placeholder as text and as a JSON value. ok is false for an unknown name.
func valueOf(o jobs.Outcome, name string) (text string, value any, ok bool) {
	switch name {
	case "output":
		text = o.Output
	case "result":
		if text = o.Result; o.ResultJSON != "" {
			return jobs.Clip(text), o.ResultJSON, true
		}
	case "error":
		text = strings.Join(slices.Concat(o.ImportErrors, o.Errors), "\n")
	case "status":
		return strconv.Itoa(o.Status), o.Status, true
	case "errors", "import-errors":
		lines := o.Errors
		if name == "import-errors" {
			lines = o.ImportErrors
		}
		return jobs.Clip(strings.Join(lines, "\n")), fastapi.Array(lists.Map(lines, jobs.Clip)), true
	default:
		return "", nil, false
	}
	return jobs.Clip(text), jobs.Clip(text), true
}
