package demo;

public class Model {
    public static int value() {
        return 1;
    }
}
