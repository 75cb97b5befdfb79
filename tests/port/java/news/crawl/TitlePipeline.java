package news.crawl;

import java.io.FileWriter;
import java.io.IOException;
import us.codecraft.webmagic.ResultItems;
import us.codecraft.webmagic.Task;
import us.codecraft.webmagic.pipeline.Pipeline;

public class TitlePipeline implements Pipeline {
    @Override
    public synchronized void process(ResultItems resultItems, Task task) {
        String title = resultItems.get("title");
        try (FileWriter out = new FileWriter("titles.txt", true)) {
            out.write(title + "\n");
            NewsProcessor.saved++;
        } catch (IOException e) {
            e.printStackTrace();
        }
    }
}
