import java.util.List;
import us.codecraft.webmagic.Page;
import us.codecraft.webmagic.Site;
import us.codecraft.webmagic.Task;
import us.codecraft.webmagic.model.AfterExtractor;
import us.codecraft.webmagic.model.OOSpider;
import us.codecraft.webmagic.model.annotation.*;
import us.codecraft.webmagic.pipeline.PageModelPipeline;

@TargetUrl(Story.BASE + "/story/\\d+")
@HelpUrl(value = {Story.BASE + "/list/\\d+"}, sourceRegion = "//nav")
public class Story implements AfterExtractor {
    static final String BASE = "http://127.0.0.1:8000";

    @ExtractBy(value = "//h1/text()", notNull = true)
    private String title;

    @ExtractBy("//a[@class='tag']/@href")
    private List<String> tagLinks;

    @ExtractBy(value = "class=\"author\">([^<]+)", type = ExtractBy.Type.Regex)
    private String author;

    @ExtractByUrl("story/(\\d+)")
    private int number;

    @Override
    public void afterProcess(Page page) {
        title = number + ". " + title;
    }

    public String getTitle() { return title; }

    public static void main(String[] args) {
        OOSpider.create(Site.me().setSleepTime(0), new PageModelPipeline<Story>() {
            @Override
            public void process(Story story, Task task) {
                System.out.println("story " + story.getTitle());
            }
        }, Story.class).addUrl(BASE + "/list/1").run();
    }
}
