package options

// Gradle is how Gradle is launched.
type Gradle struct {
	Command           Words  `name:"gradle-command" placeholder:"COMMAND" sources:"input,env" help:"What starts Gradle, in place of the build's wrapper."`
	Args              Words  `everyday:"" name:"gradle-args" placeholder:"ARGS" sources:"input,env" help:"More arguments for Gradle, quoted as in a shell."`
	Timeout           int    `placeholder:"SECONDS" help:"Stop Gradle after this long, and keep the results so far. By default there is no limit."`
	MaxWorkers        int    `placeholder:"N" help:"Most tasks that Gradle runs at once. By default Gradle decides."`
	JavaHome          string `type:"path" placeholder:"DIR" sources:"input,env" help:"JDK to run Gradle on. By default the current one. If Gradle cannot run on that, the newest installed one that fits."`
	NoJDKAutoselect   bool   `name:"no-jdk-autoselect" sources:"input,env" help:"Never choose another JDK."`
	IgnoreJDKMismatch bool   `name:"ignore-jdk-mismatch" sources:"input,env" help:"Start Gradle also on a JDK that it does not support."`
}

// Check implements Checked.
func (o *Gradle) Check(c *Checker) {
	c.NotNegative("--timeout", o.Timeout)
	c.NotNegative("--max-workers", o.MaxWorkers)
}

// Probe is where the model comes from.
type Probe struct {
	NoCache bool `help:"Ask Gradle for the model, even if the cached one looks current."`
}

// Machine is what a run shares with others on its machine.
type Machine struct {
	DeviceCache string `type:"path" placeholder:"DIR" sources:"input,env" help:"Folder that keeps emulator snapshots between runs. Left empty, the action keeps one in the Actions cache."`
	Isolated    bool   `help:"Use Gradle daemons of this run's own, and stop them afterwards. Always on in a workflow."`
	Force       bool   `sources:"input,env" help:"Run although another run holds this checkout. The two then write the same build folders."`
	// ProjectCacheDir replaces the build's .gradle folder. Only one of kmp-test-runner's flags sets it.
	ProjectCacheDir string `kong:"-"`
}

// Execution is how legs are run. Given to plan, it holds for every shard.
type Execution struct {
	Retries      int    `everyday:"" placeholder:"N" help:"Run failed tests again up to this many times. One that then passes is flaky."`
	Rerun        bool   `sources:"input,env" help:"Execute every leg, also one that is up to date, cached or reusable."`
	OnFailure    Word   `placeholder:"MODE" help:"continue, which is the default, or fail-fast to start no more of a shard's legs after a failure."`
	AutoRetry    bool   `help:"Retry failed Android device tests once."`
	ClearData    bool   `help:"Clear the app's data before a retry on a device. Implies --auto-retry."`
	StallTimeout int    `placeholder:"SECONDS" help:"End a leg in which no test starts or ends for this long, and a boot that takes this long. By default 600."`
	Device       string `placeholder:"SERIAL" sources:"input,env" help:"Run the device tests on this attached device, or with auto, on the only one."`
	SystemImage  string `placeholder:"TAG" help:"Tag of the emulator's system image, such as default or aosp_atd. By default google_apis."`
	Simulator    Paths  `placeholder:"NAME@VERSION" help:"Simulator for each Apple OS, such as iPhone 16@18.2. Either part may be left out. By default, the first device of the newest runtime."`
	Attach       Paths  `placeholder:"GLOB" sources:"input,env" help:"Files below the build's folder to keep with the results, such as image diffs."`
}

// Check implements Checked.
func (o *Execution) Check(c *Checker) {
	c.NotNegative("--retries", o.Retries)
	c.NotNegative("--stall-timeout", o.StallTimeout)
	c.Globs("--attach", o.Attach)
	if o.OnFailure != "" {
		c.OneOf("--on-failure", string(o.OnFailure), "continue", "fail-fast")
	}
}
