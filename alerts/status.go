package alerts

import "time"

// A ChannelStatus says how delivery has gone in one channel since the Alerter was made.
type ChannelStatus struct {
	// Channel is "slack" or "webhook".
	Channel string `json:"channel"`
	// Delivered and Failed count attempts.
	Delivered    int       `json:"delivered"`
	Failed       int       `json:"failed"`
	LastDelivery time.Time `json:"last_delivery,omitzero"`
	// Trouble says why the latest attempt failed, if it did. It holds no secret.
	Trouble string `json:"trouble,omitempty"`
}

// Status reports on each channel. A nil Alerter has none.
func (a *Alerter) Status() (all []ChannelStatus) {
	if a == nil {
		return nil
	}
	for _, l := range a.pipelines {
		l.sender.mu.Lock()
		status := l.sender.status
		l.sender.mu.Unlock()
		status.Channel = l.watcher.channel.key
		all = append(all, status)
	}
	return all
}

// noteAttempt counts an attempt at delivery. failed is nil if it succeeded.
func (c *sender) noteAttempt(failed *failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if failed != nil {
		c.status.Failed++
		c.status.Trouble = failed.reason
		return
	}
	c.status.Delivered++
	c.status.LastDelivery, c.status.Trouble = time.Now().UTC(), ""
}
