package demo;

public class UnitTest {
    @org.junit.Test
    public void works() throws Exception {
        // works
    }
}
