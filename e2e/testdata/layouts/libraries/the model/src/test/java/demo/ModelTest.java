package demo;

public class ModelTest {
    @org.junit.Test
    public void works() {
        org.junit.Assert.assertEquals(1, Model.value());
    }
}
