package worker

// ShelfName names the state of a data folder that all its processes give to [Pool.Remember].
const ShelfName = "workers"

// EarlierLoss returns the [Loss] that analysing text is remembered to have caused, or nil.
// It is for a stored analysis, which says that it is partial but not why.
func EarlierLoss(text string) error {
	if pool, err := currentPool(); err == nil {
		if loss := pool.killers.recall(analyze.name, text); loss != nil {
			return loss
		}
	}
	return nil
}
