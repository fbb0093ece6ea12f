package state

const MaxStateItemsPerVisitor = maxStateItemsPerVisitor
