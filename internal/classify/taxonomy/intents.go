package taxonomy

import (
	"antlion/capture"
)

// An Intent is what an exploit is after.
type Intent struct {
	ID          string           `json:"id"`
	Explanation string           `json:"explanation"`
	Severity    capture.Severity `json:"severity"`
}

// The ids of the intents.
const (
	Probe           = "probe"
	HostRecon       = "host-recon"
	CredentialTheft = "credential-theft"
	Download        = "download"
	Callback        = "callback"
	ReverseShell    = "reverse-shell"
	Persistence     = "persistence"
	Mining          = "mining"
	DenialOfService = "denial-of-service"
)

// Intents are all that an analysis can name. Callers must not change them.
var Intents = []Intent{
	{Probe, "Only shows that code runs or that internals can be reached. Given when no other intent applies.", low},
	{HostRecon, "Reads facts about the host, its system or its accounts.", high},
	{CredentialTheft, "Reads the environment, key files or tokens.", critical},
	{Download, "Fetches something, and saves or runs it.", critical},
	{Callback, "Makes any other outbound contact: a beacon, a DNS look-up, or data sent out.", high},
	{ReverseShell, "Ties a shell to a network connection.", critical},
	{Persistence, "Writes to a place that runs code or grants access later.", critical},
	{Mining, "Names a cryptocurrency miner or a mining pool.", critical},
	{DenialOfService, "Exhausts resources, kills processes or destroys data.", critical},
}
