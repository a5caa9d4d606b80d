# The list
The wording that goes to the model, and onto the pages that workflows write. Pick one to edit it.: 发给模型的文字，以及工作流所写页面的文字。选一个即可编辑。
Search the templates: 搜索模板
In use: 使用中
Not seen in any workflow yet: 尚未发现有工作流使用
Part of %(num)s template: 被 %(num)s 个模板引用
Has a mistake: 有错误
No templates yet: 还没有模板
Templates are the text files in the folder prompt_templates of the project. Once one is put there, it can be edited here.: 模板是项目的 prompt_templates 文件夹中的文本文件。放入文件后，即可在这里编辑。
No template matches: 没有匹配的模板

# The editor
Used by: 用于
No workflow is known to use it.: 未发现有工作流使用它。
Part of: 被引用于
Includes: 引用了
Wording: 内容
Version history: 历史版本
A workflow hands this template a secret, which an edit could give away. So it can only be changed in its file.: 有工作流向此模板传入了密钥，修改模板可能导致泄露，因此只能直接修改它的文件。
A workflow that names this template has a mistake, so no edit can be checked. Ask whoever keeps the workflows to mend it first.: 用到此模板的某个工作流有错误，因此无法检查修改。请先让工作流的维护者修复它。
The file of this template is read-only. Ask whoever runs this server to make it writable.: 此模板的文件是只读的。请联系服务器的管理者将其设为可写。
This template is too long for the editor, so it can only be changed in its file.: 此模板太长，无法在编辑器中修改，只能直接修改它的文件。
You can look at this template. To change it, ask whoever runs this server for an editor's link.: 你可以查看此模板。如需修改，请向服务器的管理者索取编辑者的登录链接。
Saved. The next run uses the new wording.: 已保存。下次运行将使用新内容。
Throw your unsaved changes away?: 要放弃尚未保存的修改吗？
Text of the template: 模板正文
What stands in double braces is filled in on each run.: 双层花括号里的内容会在每次运行时自动填入。
Standing instructions: 固定指令（系统消息）
System message: 系统消息
"Optional. The model reads this before the text: its role, and rules that always hold.": 选填。模型会先读这段话再读正文，适合写它的角色和始终要遵守的规则。
Description and help: 用途与变量说明
What this template is for: 此模板的用途
For people only. Neither this nor the help is put into the text.: 仅供人阅读。用途和变量说明都不会写入正文。
Help for %(name)s: "%(name)s 的说明"
Variables: 变量
Click one to insert it where the cursor is.: 点击即可插入到光标处。
Insert %(name)s: 插入 %(name)s
"Example:": 示例：
This template is given no variables.: 此模板没有可用的变量。
number: 数字
yes or no: 是或否
list: 列表
has parts: 含多个字段
empty: 空
Preview: 预览
The text as it is sent, filled in with the values of a past run.: 填入以往某次运行的真实数据后，实际发出的文字。
Example from a past run: 以往运行中的示例
Only its beginning is shown.: 仅显示开头部分。
The preview returns once the points under the text are settled.: 处理完正文下方的提示后，预览就会恢复。
"No run has needed this template yet. You can edit and save it all the same. Examples, a preview and a try come once it has been filled in by a run of:": 还没有运行用到过此模板，但你仍然可以编辑和保存。下列工作流的某次运行用到它之后，就会出现示例、预览和试运行：
You can edit and save this template. Examples, a preview and a try come once a workflow has used it.: 你可以编辑和保存此模板。有工作流用过它之后，就会出现示例、预览和试运行。
This template is filled in by a program that cannot safely be run for a test, so there is no preview and no try. You can edit and save it all the same.: 此模板由一段无法安全试运行的程序填写，因此没有预览和试运行，但你仍然可以编辑和保存。
No unsaved changes: 没有未保存的修改
Not saved yet. This browser keeps your text.: 尚未保存。你的文字已暂存在此浏览器中。
Mend the mistakes before you try or save.: 请先改正错误，再试运行或保存。
Look at the other change before you save.: 保存前请先查看别人的修改。
Discard: 放弃修改
Save…: 保存…
"%(name)s changed this template while you had it open": 在你编辑期间，%(name)s 修改了此模板
Someone who edited the file: 直接改文件的人
"Your text is still below, and nothing has been overwritten. If you keep it, copy in what you want of this change: saving then replaces theirs, which stays in the history.": 你的文字仍在下方，没有任何内容被覆盖。如果保留自己的文字，请把对方修改中需要的部分复制进来：保存后会取代对方的版本，该版本仍留在历史中。
The file of this template was changed while you had it open: 在你编辑期间，此模板的文件被修改了
Keep my text: 保留我的文字
Use theirs instead: 改用对方的版本

# Mistakes
No mistakes found.: 未发现错误。
Line %(line)s: 第 %(line)s 行
Standing instructions, line %(line)s: 固定指令第 %(line)s 行
Change to %(fix)s: 改为 %(fix)s
Did you mean %(fix)s?: 你是想写 %(fix)s 吗？
"There is no variable called %(name)s: the node %(node)s does not give it.": 没有名为 %(name)s 的变量：节点 %(node)s 不提供它。
Pick one from the list of variables, or ask whoever keeps the workflow to add it.: 请从变量列表中选择，或请工作流的维护者添加。
Nothing shows that the node %(node)s gives a variable called %(name)s.: 无法确认节点 %(node)s 会提供名为 %(name)s 的变量。
"%(name)s is new, so whatever uses this template has to give it.": "%(name)s 是新变量，使用此模板的地方必须提供它。"
"%(name)s exists only between its %(start)s and %(end)s lines. Move it there.": "%(name)s 只能用在它的 %(start)s 和 %(end)s 两行之间，请把它移到那里。"
Only the name %(name)s goes between the braces. There is another mark here, perhaps an invisible one.: 花括号里只能写名称 %(name)s。这里多了别的符号，也可能是看不见的字符。
To keep braces as they are, put them between %(start)s and %(end)s.: 如果想原样保留花括号，请把它们放在 %(start)s 和 %(end)s 之间。
"%(name)s is never given, so it always counts as missing.": 没有节点提供 %(name)s，因此它总是被当作缺失。
"%(name)s is no longer in the text, so its value will be left out.": 正文中不再有 %(name)s，它的内容将不会被填入。
"%(name)s is newer than the recorded run. Run the workflow once more to get an example of it.": "%(name)s 是那次运行之后才添加的。再运行一次工作流即可得到它的示例。"
"The standing instructions have no effect: no node sends those of this template to a model.": 固定指令不会生效：没有节点会把此模板的固定指令发给模型。
This value has no part called %(name)s.: 这个值没有名为 %(name)s 的字段。
The list of variables shows its parts.: 变量列表中列出了它的各个字段。
"%(name)s cannot be taken from this value. Click the variable in the list to insert it the right way.": 无法从这个值中取出 %(name)s。请点击列表中的变量，以正确的写法插入。
These braces are never closed. End them with %(name)s.: 这里的花括号没有闭合，请用 %(name)s 结尾。
This %(name)s never ends. Put %(end)s after the last line that belongs to it.: 这个 %(name)s 没有结束。请在属于它的最后一行之后加上 %(end)s。
This note is never closed. End it with %(end)s.: 这条注释没有闭合，请用 %(end)s 结尾。
"%(name)s does not match anything that begins above it. Remove it, or check the lines above.": "%(name)s 在上文中没有对应的开头。请删除它，或检查上面几行。"
There is no instruction called %(name)s.: 没有名为 %(name)s 的指令。
There is nothing between these braces. Put a variable there, or remove them.: 花括号里是空的。请填入变量，或删除花括号。
"%(name)s is more than one word. Only the name of one variable goes between the braces.": "%(name)s 不止一个词。花括号里只能写一个变量的名称。"
"%(name)s is curly or full-width. Between braces, only plain English punctuation works.": "%(name)s 是中文或全角标点。花括号里只能使用英文半角标点。"
"%(name)s has full-width braces, so it would not be filled in.": "%(name)s 用的是全角花括号，不会被填入内容。"
"%(name)s would not be filled in. A variable needs two braces on each side.": "%(name)s 不会被填入内容。变量两侧各需要两个花括号。"
There is no filter called %(name)s.: 没有名为 %(name)s 的过滤器。
There is no template called %(name)s.: 没有名为 %(name)s 的模板。
This template includes itself without end.: 此模板在无休止地引用自己。
The text is empty, so there would be nothing to send or write.: 正文是空的，没有可发送或写入的内容。
This takes too much time or memory to fill in. Make it simpler.: 填写此模板耗费的时间或内存过多，请写得简单一些。
This text is too long for the editor. Shorten it.: 文字太长，超出了编辑器的上限，请缩短。
This holds a character that is not text. Paste it again as plain text.: 其中含有非文本字符，请以纯文本形式重新粘贴。
A template may use only its variables and their parts.: 模板只能使用它的变量及其字段。
What stands between the braces cannot be read. A variable is written as %(example)s.: 无法理解花括号里的内容。变量应写成 %(example)s。
The settings between the two --- lines cannot be read.: 无法读取两行 --- 之间的设置。
This cannot be filled in with the values of a past run.: 用以往运行的数据填写这里时出错了。

# Trying
Try before you save: 保存前先试一试
Runs your text on up to three past items of this one node. The model is paid for, but nothing is saved, written or sent on.: 用你的文字，只在这一个节点上试运行最多三条以往的数据。调用模型会产生费用，但不会保存、写入或发送任何内容。
Try it: 试运行
Stop the try: 停止试运行
You have changed the text since this try.: 这次试运行之后，你又修改过文字。
"Trying: %(done)s of %(all)s done": 正在试运行：已完成 %(done)s / %(all)s
The try is done: 试运行完成
The try was stopped: 试运行已停止
The try could not be made: 无法进行试运行
In that run: 当时的结果
The same as before: 与当时相同
With your text: 用你的文字得到的结果
Calls the tool %(name)s: 调用工具 %(name)s
It came to no result.: 没有得到结果。
Writing…: 正在生成…
Waiting for the model…: 正在等待模型…
"The node failed:": 节点失败：
"%(num)s call of the model": 调用模型 %(num)s 次
price unknown: 价格未知
No model cost: 无模型费用
cost %(cost)s: 费用 %(cost)s

# Saving
Save this change?: 要保存这次修改吗？
Working out what it affects…: 正在计算影响范围…
What will be done again: 哪些内容需要重新计算
Saving starts nothing and costs nothing. This is what repeating the latest run would then take, judged by last time and the new length.: 保存本身不会启动运行，也不产生费用。以下是保存后重跑最近一次运行所需的工作，按上次的用量和新文字的长度估算。
This cannot be worked out, because the workflow has a problem of its own.: 无法估算，因为该工作流本身有问题。
It has not run yet. Its first run will use the new wording.: 它还没有运行过。首次运行将使用新内容。
Nothing has to be done again.: 没有需要重新计算的内容。
for %(num)s item: 共 %(num)s 项
"If the results differ, also:": 如果结果有变化，还包括：
Roughly: 预计
At least: 至少
Not known, as it did not run last time: 上次没有运行，无法估算
With all that may follow: 加上可能受影响的后续节点
What did you change, and why?: 你改了什么？为什么？
Optional. It is shown in the history.: 选填，会显示在历史版本中。
Keep editing: 继续编辑
Save: 保存

# The history
The first known version: 最早的已知版本
In use now: 当前版本
Restore this version: 恢复此版本
Make this the version in use? The present one stays in the history.: 要恢复为此版本吗？当前版本仍会留在历史中。
Restored the version of %(time)s.: 恢复为 %(time)s 的版本。
Show its text: 查看全文
"Used by %(num)s run:": 有 %(num)s 次运行使用了此版本：
No run has used this version.: 还没有运行使用过此版本。
Show older versions: 显示更早的版本
This version would not work with the workflows as they are today, so it was not restored.: 此版本无法用于现在的工作流，因此没有恢复。
The template has changed since this page was opened, so nothing was restored. Reload the page to see that change.: 打开此页面后模板又被修改过，因此没有恢复。请刷新页面查看那次修改。
