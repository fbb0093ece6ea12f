package capture

// An Examiner interprets the texts of one request.
type Examiner interface {
	// FindCode returns, in order, the indexes of the texts that hold code, and of those that
	// it could not read. The latter are kept as one payload, to be judged like any other.
	FindCode(texts []string) (found, unread []int)
	// Analyze classifies a payload. An analysis that is not final is made again at the next sighting.
	Analyze(text string) (a Analysis, final bool)
}

// funcExaminer is made of the functions in a [RecorderConfig].
type funcExaminer struct {
	config *RecorderConfig
	x      *Exchange
}

func (e funcExaminer) FindCode(texts []string) (found, unread []int) {
	for i, text := range texts {
		if e.config.LooksLikeCode != nil && e.config.LooksLikeCode(text) {
			found = append(found, i)
		}
	}
	return found, nil
}

func (e funcExaminer) Analyze(text string) (a Analysis, final bool) {
	if e.config.Schedule != nil {
		return e.config.Schedule(e.x.Visitor(), text)
	}
	if e.config.Analyze != nil {
		a = e.config.Analyze(text)
	}
	return a, true
}
