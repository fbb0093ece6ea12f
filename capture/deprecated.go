package capture

import "iter"

// FieldChatHistory is where a client of [EndpointAgentChat] sends the conversation so far back.
//
// Deprecated: Use the Echoes field of the persona's descriptor.
const FieldChatHistory = "body.data.content"

// RequestTexts leaves out only that field.
//
// Deprecated: Use [Event.RequestTextsExcept], which serves any persona.
func (e *Event) RequestTexts() iter.Seq[string] {
	if e.Endpoint == EndpointAgentChat {
		return e.RequestTextsExcept(FieldChatHistory)
	}
	return e.RequestTextsExcept("")
}
