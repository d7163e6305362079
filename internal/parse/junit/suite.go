package junit

// Suite is the tests of one leg.
type Suite struct {
	Module, Task string
	Cases        []Case
}
