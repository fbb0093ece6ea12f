package classify

import (
	"slices"

	"antlion/capture"
	"antlion/internal/classify/command"
)

// An Intent is what an exploit is after.
type Intent struct {
	ID          string           `json:"id"`
	Explanation string           `json:"explanation"`
	Severity    capture.Severity `json:"severity"`
}

const probe = "probe"

var intents = []Intent{
	{probe, "Only shows that code runs or that internals can be reached. Given when no other intent applies.", low},
	{command.HostRecon, "Reads facts about the host, its system or its accounts.", high},
	{command.CredentialTheft, "Reads the environment, key files or tokens.", critical},
	{command.Download, "Fetches something, and saves or runs it.", critical},
	{command.Callback, "Makes any other outbound contact: a beacon, a DNS look-up, or data sent out.", high},
	{command.ReverseShell, "Ties a shell to a network connection.", critical},
	{command.Persistence, "Writes to a place that runs code or grants access later.", critical},
	{command.Mining, "Names a cryptocurrency miner or a mining pool.", critical},
	{command.DenialOfService, "Exhausts resources, kills processes or destroys data.", critical},
}

// Intents returns every intent that an analysis can name.
func Intents() []Intent { return slices.Clone(intents) }
