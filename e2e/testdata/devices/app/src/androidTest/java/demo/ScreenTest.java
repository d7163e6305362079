package demo;

public class ScreenTest {
    public void testOpens() throws Exception {
        // opens
    }

    public void testScrolls() {}

    public void testCloses() {}
}
