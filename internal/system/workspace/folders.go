package workspace

// The folders within the state folder.
const (
	// ResultsDirName gets the folders of run, and LastRunDirName those of a whole run on one machine.
	ResultsDirName = "results"
	LastRunDirName = "last-run"
	ReportsDirName = "reports"
	// SnapshotsDirName keeps emulators' snapshots for the action.
	SnapshotsDirName = "snapshots"
	// ForcedDirName has a state folder for each run that went ahead although another held the lock.
	ForcedDirName = "forced"
)
