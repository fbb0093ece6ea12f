package retention

import "antlion/internal/store/db"

const (
	FloodShare = floodShare
	MaxOverrun = maxOverrun
	LogRetry   = logRetry
	MinReserve = minReserve
)

func (s *Store) DB() *db.DB { return s.db }

func (k *Keeper) SetTarget(bytes int64) { k.target = bytes }

func (k *Keeper) MaxLog() int64 { return k.maxLog }

var GradePage, RemoveEvents = gradePage, removeEvents
