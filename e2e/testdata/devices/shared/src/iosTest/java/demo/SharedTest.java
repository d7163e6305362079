package demo;

public class SharedTest {
    @org.junit.Test
    public void works() throws Exception {
        // works
    }
}
