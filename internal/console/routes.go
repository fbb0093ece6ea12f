package console

import (
	"encoding/json"

	"antlion/internal/store/triage"
)

// routes returns every page and action. It is a function because the API's description, which is one of them, reads it.
func routes() []route {
	var (
		byQuery = []param{queryParam, limitParam, cursorParam}
		byPart  = []param{partParam, limitParam, cursorParam}
		kind    = param{"kind", "payload, family or source"}
		subject = param{"subject", "The payload's hash, the family's name or the address"}
		reason  = param{"reason", "Why, for the history"}
		label   = param{"label", "The list's label, one word"}
	)
	return []route{
		page(loadOverview, spec{Path: "/", Title: "Overview", Template: "overview",
			Summary: "What is new in a period, its activity and sources, and the sensor's health",
			Params:  []param{{"period", "1h, 24h (the default), 7d, 30d or all"}}}),

		page(listPayloads, spec{Path: "/payloads", Title: "Payloads", Template: "payloads",
			Summary: "List the payloads that match a query, or their families",
			Params: []param{queryParam,
				{"group", "none (the API's default), or family for the newest matching variant of each"},
				{"sort", "last_seen (the default), first_seen, count or severity; the greatest comes first"},
				limitParam, cursorParam}}),
		page(loadPayloadDetail, spec{Path: "/payloads/{hash}", Template: "payload",
			Summary: "One payload, by the start of its hash: its analysis, variants, senders and latest event",
			Params:  []param{{"diff", "The start of the hash of a payload to compare it with"}, rawParam}}),
		page(downloadPayload, spec{Path: "/payloads/{hash}/download", Summary: "A payload's exact bytes"}),

		page(listEvents, spec{Path: "/events", Title: "Events", Template: "events",
			Summary: "List the requests that match a query, newest first",
			Params: []param{queryParam,
				{"after", "Only events stored after this seq, such as an earlier answer's last_seq"},
				limitParam, cursorParam}}),
		page(loadEventDetail, spec{Path: "/events/{id}", Title: "Event", Template: "event", Params: []param{rawParam},
			Summary: "One event, by the start of its id, with its payloads, request and reply"}),
		page(downloadEvent, spec{Path: "/events/{id}/download", Summary: "A request's exact bytes"}),

		page(listSources, spec{Path: "/sources", Title: "Sources", Template: "sources", Params: byQuery,
			Summary: "List the addresses with a request that matches, the most recently seen first"}),
		page(showSource, spec{Path: "/sources/{ip}", Title: "Source", Template: "source",
			Summary: "Show an address: its place, clients, visits and the sources tied to it",
			Params:  []param{{"cursor", "The next_cursor of the previous page of visits"}}}),
		page(showVisit, spec{Path: "/visits/{id}", Title: "Visit", Template: "visit",
			Summary: "Show a visit as a conversation: what was sent and what was answered"}),
		page(listSensors, spec{Path: "/sensors", Title: "Sensors", Template: "sensors",
			Summary: "List the sensors, with last contact, lag, version and clock skew, " +
				"and how far behind the collector is"}),

		page(listIndicators, spec{Path: "/indicators", Title: "Indicators", Template: "indicators", Params: byPart,
			Summary: "List the URLs, domains and addresses in payloads, the most recently seen first"}),
		page(listCredentials, spec{Path: "/credentials", Title: "Credentials", Template: "credentials", Params: byPart,
			Summary: "List the credentials that visitors tried, the most recent first"}),
		page(listFiles, spec{Path: "/files", Title: "Dropped files", Template: "files", Params: byQuery,
			Summary: "List the files that visitors wrote, the most recent first"}),
		page(loadFileDetail, spec{Path: "/files/{hash}", Title: "File", Template: "file", Params: []param{rawParam},
			Summary: "One dropped file, by the start of its hash, and who wrote it"}),
		page(downloadFile, spec{Path: "/files/{hash}/download", Summary: "A dropped file's exact bytes"}),
		page(loadCatalogue, spec{Path: "/techniques", Title: "Techniques", Template: "techniques",
			Summary: "The technique catalogue, the most used first"}),
		page(listGaps, spec{Path: "/gaps", Title: "Simulation gaps", Template: "gaps", Params: byPart,
			Summary: "List what visitors needed and the simulation lacks, the most wanted first"}),

		page(loadTriage, spec{Path: "/triage", Title: "Triage", Template: "triage",
			Summary: "Saved searches, address lists and the history of triage",
			Params:  []param{limitParam, cursorParam}}),
		page(loadTriageOf, spec{Path: "/triage/about", APIOnly: true, Params: []param{kind, subject},
			Summary: "The tags, notes, override and labels of a payload, a family or a source"}),
		action(addTriage(triage.TriageTag), spec{Path: "/triage/tag", Summary: "Add a tag",
			Params: []param{kind, subject, {"value", "The tag, one word"}, reason}}),
		action(addTriage(triage.TriageNote), spec{Path: "/triage/note", Summary: "Add a note",
			Params: []param{kind, subject, {"value", "The note"}, reason}}),
		action(addTriage(triage.TriageOverride), spec{Path: "/triage/override", Summary: "Overrule the classifier",
			Params: []param{kind, subject, {"value", "harmless or exploit"}, reason}}),
		action(saveSearch, spec{Path: "/triage/save", Summary: "Save a search",
			Params: []param{{"name", "What to call it"}, queryParam, reason}}),
		action(undoTriage, spec{Path: "/triage/undo", Summary: "Undo an entry",
			Params: []param{{"id", "The entry's id"}, reason}}),
		action(loadAddressList, spec{Path: "/triage/labels/load", Summary: "Load or replace an address list",
			Params: []param{label, {"addresses", "Addresses and CIDR networks, one a line"}, reason}}),
		action(removeAddressList, spec{Path: "/triage/labels/remove", Summary: "Remove an address list",
			Params: []param{label, reason}}),

		page(loadFeeds, spec{Path: "/feeds", Title: "Feeds", Template: "feeds",
			Summary: "Where each feed and export is served, the policy in force, a preview, " +
				"and why a value is or is not listed",
			Params: []param{queryParam, {"preview", "The format to show the start of; blocklist by default"},
				{"explain", "An address, URL, domain or payload hash"}}}),

		page(func(*request) (pastedText, error) { return pastedText{}, nil },
			spec{Path: "/classify", Title: "Classify", Template: "classify", PageOnly: true}),
		question(classifyPasted, spec{Path: "/classify", Title: "Classify", Template: "classify",
			Summary: "Analyse a text without running or storing it", Params: []param{{"text", "The code or message"}}}),

		page(func(*request) (json.RawMessage, error) { return json.Marshal(describeAPI()) },
			spec{Path: "/openapi.json", Summary: "This description of the API", APIOnly: true}),
	}
}
