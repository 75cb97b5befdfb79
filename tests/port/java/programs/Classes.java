import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

public class Classes {
    static final String BASE = "http://host";
    static final String LIST = BASE + "/list";
    static final Classes SHARED = new Classes("shared");
    static final Map<String, Integer> CODES = new HashMap<>();
    static AtomicInteger made = new AtomicInteger();

    static {
        CODES.put("ok", 200);
    }

    private final List<String> list = new ArrayList<>();
    private String name;
    private int count;

    Classes() { this("unnamed"); list.add("default"); }
    Classes(String name) { this.name = name; list.add(name); }

    synchronized int count() { return ++count; }
    String show(int number) { return "int " + number; }
    String show(String str) { return "text " + str; }
    String show(Object... all) { return "many " + all.length; }

    interface Named {
        String PREFIX = "#";
        String getName();
        default String label() { return PREFIX + getName(); }
    }

    static class Article {
        private String title;
        private int views;
        private List<String> tags = new ArrayList<>();

        Article() {}
        Article(int views, String title) { this.title = title; this.views = views; }
        public String getTitle() { return title; }
        public void setTitle(String title) { this.title = title; }
        public int getViews() { return views; }
        public void setViews(int views) { this.views = Math.max(views, 0); }
        public List<String> getTags() { return tags; }
        @Override public String toString() { return title + views + tags; }
    }

    static class Base implements Named {
        protected String name = "base";
        public String getName() { return name; }
    }

    static class Derived extends Base {
        private String name = "derived";
        @Override public String getName() { return name + "<" + super.getName(); }
    }

    static class Missing extends RuntimeException {
        Missing(String what) { super("no " + what); }
    }

    public static void main(String[] args) {
        Classes one = new Classes();
        System.out.println(one.list + " " + SHARED.list + " " + LIST + CODES + made.incrementAndGet());
        System.out.println(one.count() + " " + one.count() + " " + SHARED.count() + one.name);
        System.out.println(one.show(1) + ", " + one.show("a") + ", " + one.show(1, 2));

        Article first = new Article(), second = new Article(3, "second");
        first.getTags().add("tag");
        first.setViews(-1);
        System.out.println(first + " " + second + " " + new Article().equals(new Article()));
        second.setTitle(second.getTitle() + "!");
        System.out.println(Arrays.asList(first, second));

        String from = "local", is = "keyword", userName = "a", user_name = "b";
        Named anonymous = new Named() {
            public String getName() { return from + is + userName + user_name; }
        };
        System.out.println(new Derived().label() + " " + anonymous.label());
        try {
            throw new Missing("page");
        } catch (Missing e) {
            System.out.println(e.getMessage());
        }
    }
}
