package triage

const KeptLists = keptLists
