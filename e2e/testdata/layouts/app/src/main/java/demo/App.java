package demo;

public class App {
    public static int value() {
        return Model.value() + Text.value();
    }
}
